// An sshd on loopback, with keys and configuration of its own.

import { mkdir, writeFile } from "node:fs/promises";
import { userInfo } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { until } from "../until.js";
import { end, launch, output } from "./processes.js";

/** Serves until the test file ends, and gives the start of a command line that signs in to it. */
export async function startSshd(rig) {
  const dir = path.join(rig.dir, "ssh");
  await mkdir(dir);
  for (const key of ["host", "user"])
    await output("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", `${dir}/${key}`]);
  const port = await freePort();
  await writeFile(
    `${dir}/sshd_config`,
    `ListenAddress 127.0.0.1:${port}
    HostKey ${dir}/host
    AuthorizedKeysFile ${dir}/user.pub
    AuthenticationMethods publickey
    PidFile none
    StrictModes no
    PermitUserRC no
    SetEnv BSK_HOME=${rig.env.BSK_HOME} HOME=${rig.env.HOME}\n`,
  );
  await writeFile(
    `${dir}/config`,
    `Host laptop
    HostName 127.0.0.1
    Port ${port}
    IdentityFile ${dir}/user
    IdentityAgent none
    UserKnownHostsFile ${dir}/known_hosts
    StrictHostKeyChecking accept-new
    BatchMode yes\n`,
  );
  // As root it needs this empty folder, which its service would otherwise make.
  if (userInfo().uid === 0) await mkdir("/run/sshd", { recursive: true });
  const sshd = launch("/usr/sbin/sshd", ["-D", "-f", `${dir}/sshd_config`]);
  after(() => end(sshd));
  await until(() => output("ssh", ["-F", `${dir}/config`, "laptop", "echo up"]).catch(() => false));
  return `ssh -F '${dir}/config' laptop`;
}
