"""Write the config for the ready-made model's trainings.

Usage: python -m general.config OUTPUT.cfg
"""

import sys

from spacy_relex.presets import make_config
from spacy_relex.presets.layers import extractor

from .labels import SYMMETRIC, TYPES


def main() -> None:
    """The preset `compact`, with our labels' types."""
    config = make_config("compact")
    extractor(config)["symmetric"] = SYMMETRIC
    extractor(config)["candidates"].update(types=list(TYPES.items()), max_sentences=1)
    config["initialize"]["components"]["relation_extractor"] = {"start_from": None}
    # With all six layers, the whole pipeline takes over three times as long as en_core_web_sm.
    extractor(config)["model"].update(n_layers=5, learn_rate_scale=0.3)
    config["corpora"]["dev"]["sets_thresholds"] = False
    config["training"]["batcher"]["size"] = 800
    config["training"]["optimizer"]["learn_rate"]["warmup_steps"] = 100
    config.to_disk(sys.argv[1], interpolate=False)


if __name__ == "__main__":
    main()
