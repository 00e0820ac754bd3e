"""What the models on our own BERT share: its pretrained weights, word pieces and files."""
