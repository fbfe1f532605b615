"""Replays what the fuzzers found, and prints the rules that none of it fires and the lines reached.

The seeds are left out, since they hold an example of each rule.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The reason for each rule that no input of a fuzzer can fire.
OUT_OF_REACH = {"joined-retry": "it needs a second reply, and no target asks again"}
CORPUS = Path("fuzz/corpus")
FILES_AT_ONCE = 2000


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def llvm_tool(name: str) -> Path:
    return Path(output_of("rustc", "--print", "target-libdir").strip()).with_name("bin") / name


def replay(program: str, target: str, work: Path) -> Path:
    """Gives the target's merged profile."""
    inputs = sorted((CORPUS / target).glob("*"))
    if not inputs:
        sys.exit(f"{target} has found nothing yet: run make fuzz first")
    name, _, rule = target.partition("-")
    env = os.environ | {
        "FUZZ_TARGET": name,
        "FUZZ_RULE": rule,
        "FUZZ_FIRED": str(work / "fired"),
        "FUZZ_SIZE": "1000",
        "LLVM_PROFILE_FILE": str(work / f"{target}.%p.profraw"),
        "TMPDIR": str(work),
    }
    for start in range(0, len(inputs), FILES_AT_ONCE):
        files = inputs[start : start + FILES_AT_ONCE]
        subprocess.run([program, *files], env=env, check=True, stderr=subprocess.DEVNULL)
    return merged(list(work.glob(f"{target}.*.profraw")), work / f"{target}.profdata")


def merged(profiles: list[Path], path: Path) -> Path:
    output_of(llvm_tool("llvm-profdata"), "merge", "--sparse", *profiles, "--output", path)
    return path


def module_of(file: Path) -> str | None:
    if file.is_relative_to("cli/src/batch"):
        return "cli/batch"
    return Path(file.parts[1]).stem if file.is_relative_to("src") else None


def lines(program: str, profile: Path) -> tuple[Counter[str], Counter[str]]:
    """How many are reached in each module, and how many it has."""
    export = ["export", "--summary-only", f"--instr-profile={profile}", program]
    reached, total = Counter[str](), Counter[str]()
    for file in json.loads(output_of(llvm_tool("llvm-cov"), *export))["data"][0]["files"]:
        if module := module_of(Path(os.path.relpath(file["filename"]))):
            reached[module] += file["summary"]["lines"]["covered"]
            total[module] += file["summary"]["lines"]["count"]
    return reached, total


def print_row(name: str, reached: int, total: int) -> None:
    print(f"| {name} | {reached:,} of {total:,} | {100 * reached / total:.0f}% |")


def main(program: str, targets: list[str], work: Path) -> int:
    # What `make fuzz RULE=inner-quote` has found is in `rule-inner-quote`.
    targets = targets + sorted({found.parent.name for found in CORPUS.glob("rule-*/*")})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        profiles = list(pool.map(lambda target: replay(program, target, work), targets))
    print("| Target | Lines reached | Share |\n| --- | ---: | ---: |")
    for target, profile in zip(targets, profiles, strict=True):
        print_row(target, *(counts.total() for counts in lines(program, profile)))

    reached, total = lines(program, merged(profiles, work / "all.profdata"))
    print("\n| Module | Lines reached | Share |\n| --- | ---: | ---: |")
    for module in sorted(total):
        print_row(module, reached[module], total[module])
    print_row("all", reached.total(), total.total())

    table = Path("src/rule/table.rs").read_text()
    rules = re.findall(r'^    \w+ "[RF]\d{3}" "([\w-]+)"', table, re.MULTILINE)
    fired = set((work / "fired").read_text().split())
    silent = [rule for rule in rules if rule not in fired]
    print(f"\n{len(rules) - len(silent)} of {len(rules)} rules fired.")
    for rule in silent:
        print(
            f"- {rule}: {OUT_OF_REACH.get(rule, 'NO INPUT FIRED IT; try make fuzz RULE=' + rule)}"
        )
    return int(not rules or any(rule not in OUT_OF_REACH for rule in silent))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(sys.argv[1], sys.argv[2:], Path(folder)))
