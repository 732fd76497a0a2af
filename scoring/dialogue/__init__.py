"""The files of dialogue corpora: DSTC4's layout, states by turn, and the Schema-Guided layout."""
