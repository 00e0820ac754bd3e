"""Building the ready-made model: its corpus, its calibration and its files."""
