"""Validates the reports of all bundled traces, and the saved sample, against docs/report.schema.json."""
import json
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema

gapscope, project = sys.argv[1], Path(sys.argv[2])
schema = json.loads((project / "docs/report.schema.json").read_text())


def closed(node):
    """The published schema allows new fields. Closing it here shows those that it does not describe yet."""
    if isinstance(node, dict):
        node = {key: closed(value) for key, value in node.items()}
        if "properties" in node and "type" in node:
            node.setdefault("additionalProperties", False)
    return [closed(item) for item in node] if isinstance(node, list) else node


jsonschema.validate(json.loads((project / "tests/data/reports/schema-1.json").read_text()), schema)
demo = project / "docs/demo/file-flush.sqlite.xz"
for packed in [demo, *sorted(project.glob("tests/data/scenarios/*.sqlite.xz"))]:
    with tempfile.NamedTemporaryFile() as trace:
        Path(trace.name).write_bytes(lzma.decompress(packed.read_bytes()))
        story = ["--gap", "1"] if packed == demo else []
        report = subprocess.check_output([gapscope, "analyze", trace.name, "--format", "json", *story])
    jsonschema.validate(json.loads(report), closed(schema))
