"""How generated text is compared with a reference: BLEU and AM-FM."""
