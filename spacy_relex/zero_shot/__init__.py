"""Relations from plain descriptions, by an entailment model (Sainz et al. 2021)."""
