<#
.SYNOPSIS
Installs Lendtab from a release archive, for this user. See docs/install.md.
.DESCRIPTION
Without an archive it installs the bsk, or the one archive for Windows, that is beside this script.
The checksum comes from the SHA256SUMS beside the archive, unless -Sha256 gives it.
Any other options go to `bsk install`.
#>
[CmdletBinding(PositionalBinding = $false)]
param(
    [Parameter(Position = 0)][string]$Archive,
    [string]$Sha256,
    [string]$Prefix = (Join-Path ([Environment]::GetFolderPath('LocalApplicationData')) 'Programs/Lendtab'),
    [Parameter(ValueFromRemainingArguments)][string[]]$Options = @()
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$program = if ($env:OS -eq 'Windows_NT') { 'bsk.exe' } else { 'bsk' }

function Get-Source([string]$Source, [string]$Destination) {
    if ($Source -notmatch '://') { return Copy-Item -LiteralPath $Source $Destination }
    $url = [Uri]$Source
    if ($url.Scheme -ne 'https' -and -not ($url.Scheme -eq 'http' -and $url.IsLoopback)) {
        throw "$Source is not an https URL. Plain http is for this machine's own addresses only."
    }
    # In Windows PowerShell, plain `curl` is another command.
    $curl = Get-Command curl -CommandType Application | Select-Object -First 1
    & $curl --disable -fsSLg --proto-redir '=https' --noproxy 'localhost,127.0.0.1,::1' --url $Source -o $Destination
    if ($LASTEXITCODE) { throw "cannot read $Source" }
}

# Runs in an empty folder. Members are taken by name, so no path in the archive decides where anything goes.
function Expand-Release([string]$Source, [string]$Expected) {
    Get-Source $Source archive
    $name = ($Source -split '[\\/]')[-1]
    if (-not $Expected) {
        try { Get-Source ($Source.Substring(0, $Source.Length - $name.Length) + 'SHA256SUMS') sums }
        catch { throw "found no SHA256SUMS beside $name. Keep it there, or pass -Sha256." }
        $line = Get-Content sums | Where-Object { ($_ -split ' [ *]?', 2)[1] -eq $name } | Select-Object -First 1
        if (-not $line) { throw "SHA256SUMS has no checksum for $name" }
        $Expected = ($line -split ' ')[0]
    }
    if ((Get-FileHash archive -Algorithm SHA256).Hash -ne $Expected) {
        throw "$name does not match its checksum. Nothing was installed; download it again."
    }
    $members = @(tar -tzf archive | Where-Object { $_ -in "lendtab/$program", 'lendtab/UPDATE_URL' })
    if ("lendtab/$program" -notin $members) { throw "$name is not a Lendtab release for this system" }
    tar -xzf archive @members
    if ($LASTEXITCODE) { throw "cannot unpack $name" }
}

# An option of bsk's that comes first lands in $Archive.
if ($Archive.StartsWith('--')) { $Options = @($Archive) + $Options; $Archive = '' }
$folder = $PSScriptRoot
if (-not $Archive -and -not (Test-Path -LiteralPath (Join-Path $folder $program))) {
    $found = @(Get-ChildItem -LiteralPath $folder -Filter 'lendtab-*-windows.tar.gz')
    if ($found.Count -ne 1) { throw 'Name the archive to install: install.ps1 ARCHIVE' }
    $Archive = $found[0].FullName
}

$stage = New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) "lendtab-$([Guid]::NewGuid())")
try {
    if ($Archive) {
        if ($Archive -notmatch '://') { $Archive = (Resolve-Path -LiteralPath $Archive).ProviderPath }
        Push-Location -LiteralPath $stage.FullName
        try { Expand-Release $Archive $Sha256 } finally { Pop-Location }
        $folder = Join-Path $stage.FullName lendtab
    }
    $updateUrl = Join-Path $folder UPDATE_URL
    if ((Test-Path -LiteralPath $updateUrl) -and $Options -notcontains '--update-url') {
        $Options += '--update-url', (Get-Content -LiteralPath $updateUrl -TotalCount 1)
    }
    & (Join-Path $folder $program) install --prefix $Prefix @Options
    exit $LASTEXITCODE
}
finally { Remove-Item -LiteralPath $stage.FullName -Recurse -Force }
