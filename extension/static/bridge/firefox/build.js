// Firefox runs a copy of the XPI, so an install changes none of the files that the extension can see.

/** Read at once, since a temporary add-on does run from the installed file. */
const loadedBuild = fetch("build.txt").then((response) => response.text());

/** @param {string} [xpiBuild] The build in the installed XPI. */
bridge.isOutdated = async (xpiBuild) => Boolean(xpiBuild) && xpiBuild !== (await loadedBuild);
