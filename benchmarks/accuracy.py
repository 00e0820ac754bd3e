"""Train configs on a converted corpus with several seeds, and print their test scores.

Usage: python -m benchmarks.accuracy CORPUS_FOLDER PRESET... [--seeds 0 1] [--metric M]
           [--with-dev] [-- OPTIONS]

The folder holds train.jsonl, dev.jsonl and test.jsonl. A PRESET may be a .cfg file. OPTIONS go to
`spacy train`. With --with-dev, the dev set is trained on too, so it chooses nothing: the last
checkpoint is scored, by its objective's own rule.
"""

import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.loading import load_pipeline

COLUMNS = {
    "micro": ["rel_micro_f", "rel_macro_f"],
    "semeval": ["semeval_f"],
    "accuracy": ["accuracy", "binary_accuracy"],
    "bags": ["bag_auc", "bag_best_f", "bag_p@100", "bag_p@200", "bag_p@300"],
    "joint": ["joint_f", "joint_ents_f", "joint_rel_f", "ents_f", "rel_micro_f"],
}
END_TO_END = ["ents_f", "rel_micro_f", "rel_strict_f"]


def join_corpora(corpus: Path, folder: Path) -> list[str]:
    """The options that train on the training and the dev set together."""
    both = folder / "train-and-dev.jsonl"
    both.write_bytes(b"".join((corpus / f"{name}.jsonl").read_bytes() for name in ("train", "dev")))
    return [
        *("--paths.train", str(both)),
        *("--corpora.dev.sets_thresholds", "false"),
        *("--training.eval_frequency.n_checkpoints", "1"),
    ]


def train(preset: str, corpus: Path, seed: int, output: Path, options: list[str]) -> float:
    """Return the minutes that it took."""
    start = time.perf_counter()
    config = preset if preset.endswith(".cfg") else f"configs/{preset}.cfg"
    command = [sys.executable, "-m", "spacy", "train", config, "--output", output]
    command += ["--paths.train", corpus / "train.jsonl", "--paths.dev", corpus / "dev.jsonl"]
    command += ["--system.seed", seed, *options]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) / 60


def main() -> None:
    """Print a line of scores for each preset and seed."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--metric", default="micro")
    parser.add_argument("--ignore-type", nargs="+", default=[])
    parser.add_argument("--with-dev", action="store_true")
    parser.add_argument("--output", type=Path, help="Keep the last pipeline in this folder.")
    cut = [*sys.argv, "--"].index("--")
    args, options = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    for preset in args.presets:
        for seed in args.seeds:
            with TemporaryDirectory() as folder:
                output = args.output or Path(folder)
                joining = join_corpora(args.corpus, Path(folder)) if args.with_dev else []
                minutes = train(preset, args.corpus, seed, output, [*joining, *options])
                nlp = load_pipeline(output / ("model-last" if args.with_dev else "model-best"))
            scores = evaluate(nlp, args.corpus / "test.jsonl", args.metric, args.ignore_type)
            cells = [f"{name} {100 * scores[name]:.2f}" for name in COLUMNS[args.metric]]
            raw = scores.get("end_to_end", scores)
            if raw.get("rel_strict_f") and raw["ents_f"]:
                cells += [f"end to end {name} {100 * raw[name]:.2f}" for name in END_TO_END]
            chosen_by = max(
                weights := nlp.config["training"]["score_weights"],
                key=lambda key: weights[key] or 0,
            )
            cells += [
                f"dev {chosen_by} {100 * nlp.meta['performance'][chosen_by]:.2f}",
                f"{minutes:.1f} min",
            ]
            print(args.corpus.name, preset, *options, f"seed {seed}:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main()
