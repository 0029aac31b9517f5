#!/usr/bin/env python3
"""Fails if doc-analyzer scores below its thresholds on a folder of labelled documents.

    doc_scores.py PATH/TO/doc-analyzer FOLDER

FOLDER holds the documents and the score.py that measures them.
"""

import json
import subprocess
import sys
from pathlib import Path

COMMON = {
    "class_accuracy": 0.90,
    "effective_date": 0.75,
    "governing_law": 0.95,
    "has_ip_clause": 0.90,
    "summary_in_budget": 1.0,
}
THRESHOLDS = {"zh": {**COMMON, "party_f1": 0.95}, "en": {**COMMON, "party_f1": 0.85}}


def main() -> None:
    binary, folder = sys.argv[1:]
    command = [sys.executable, str(Path(folder) / "score.py"), binary, folder]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.decode()
    print(output, end="")
    rows = {row["language"]: row for row in map(json.loads, output.splitlines())}
    failures = []
    for language, thresholds in THRESHOLDS.items():
        scores = rows[language]
        for name, least in thresholds.items():
            if scores[name] is None:
                print(f"{language} {name}: no document has this label")
            elif scores[name] < least:
                failures.append(f"{language} {name}: {scores[name]} is below {least}")
        if scores["summary_f1"] <= scores["opening_f1"]:
            failures.append(f"{language} summary_f1: not above the opening's")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
