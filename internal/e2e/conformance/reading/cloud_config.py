"""Prints, for each cloud-config in a JSON list, why cloud-init's own code would drop it or stop in it."""
import json
import logging
import sys

from cloudinit import handlers, safeyaml, util
from cloudinit.config import cc_write_files

logging.disable()


def refusal(text):
    if handlers.type_from_starts_with(text) != "text/cloud-config":
        return "it is not taken for a cloud-config"
    try:
        config = safeyaml.load(text) or {}
        for key in "bootcmd", "runcmd":
            util.shellify(config.get(key) or [])
        files = config.get("write_files") or []
        files = [{**f, "path": f"{sys.argv[1]}/{i}" if f.get("path") else None} for i, f in enumerate(files)]
        cc_write_files.write_files("write_files", files, "root:root")
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


json.dump([refusal(text) for text in json.load(sys.stdin)], sys.stdout)
