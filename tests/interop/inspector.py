"""The MCP Inspector's command line, in both eras, against each demo.

python inspector.py FOLDER_OF_BINARIES
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

CONTRACT = "采购合同\n甲方：东方公司\n乙方：西方公司\n双方经协商一致，签订本合同，违约方承担违约责任。"
# The binary, a tool, its argument, and what the answer must contain.
CALLS = [
    ("order-status", "queryOrderStatus", "orderNo=25070601", "已发货"),
    ("leave-management", "get_leave_balance", "employee_id=E001", "18"),
    ("doc-analyzer", "classify_document", f"text={CONTRACT}", '"category":"合同"'),
    # A refusal, which needs no agent. anp/check.py makes the calls that succeed.
    ("anp-bridge", "anp_fetchDoc", "url=nowhere", "URL"),
]


def inspect(binary: Path, era: str, *arguments: str) -> Any:
    command = ["mcp-inspector", "--cli", str(binary), "--protocol-era", era, *arguments]
    # The Inspector and the demos keep their files under the home folder.
    with TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home}
        done = subprocess.run(
            command,
            check=False,
            capture_output=True,
            cwd=home,
            env=environment,
            timeout=120,
        )
    assert done.stdout, done.stderr.decode()
    return json.loads(done.stdout)


def main(binaries: Path) -> None:
    for name, tool, argument, expected in CALLS:
        for era in ["legacy", "modern"]:
            listed = inspect(binaries / name, era, "--method", "tools/list")
            assert tool in [entry["name"] for entry in listed["tools"]], listed
            call = [
                "--method",
                "tools/call",
                "--tool-name",
                tool,
                "--tool-arg",
                argument,
            ]
            result = inspect(binaries / name, era, *call)
            assert expected in result["content"][0]["text"], result
            assert result.get("isError", False) == (name == "anp-bridge"), result
            print(f"ok: Inspector in the {era} era with {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
