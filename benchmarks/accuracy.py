"""Train configs on a converted corpus with several seeds, and print their test scores.

Usage: python -m benchmarks.accuracy CORPUS_FOLDER PRESET... [--seeds 3] [--metric M] [-- OPTIONS]

The folder holds train.jsonl, dev.jsonl and test.jsonl. OPTIONS go to `spacy train`.
"""

import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from spacy_relex.evaluation import evaluate
from spacy_relex.pipelines import load_pipeline

HEADLINES = {"micro": "rel_micro_f", "semeval": "semeval_f"}


def train(preset: str, corpus: Path, seed: int, output: Path, options: list[str]) -> float:
    """Return the minutes that it took."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy", "train", f"configs/{preset}.cfg", "--output", output]
    command += ["--paths.train", corpus / "train.jsonl", "--paths.dev", corpus / "dev.jsonl"]
    command += ["--system.seed", seed, *options]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) / 60


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--metric", default="micro")
    cut = [*sys.argv, "--"].index("--")
    args, options = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    for preset in args.presets:
        tests, devs, minutes = [], [], []
        for seed in args.seeds:
            with TemporaryDirectory() as folder:
                minutes.append(train(preset, args.corpus, seed, Path(folder), options))
                nlp = load_pipeline(Path(folder, "model-best"))
            scores = evaluate(nlp, args.corpus / "test.jsonl", args.metric)
            tests.append(100 * scores[HEADLINES[args.metric]])
            devs.append(100 * nlp.meta["performance"]["rel_micro_f"])
        each = ", ".join(f"{score:.1f}" for score in tests)
        name = " ".join([args.corpus.name, preset, *options])
        print(
            f"| {name} | {mean(tests):.2f} | {each} | {mean(devs):.1f} | {max(minutes):.1f} min |"
        )


if __name__ == "__main__":
    main()
