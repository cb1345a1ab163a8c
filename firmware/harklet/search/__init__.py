"""The Viterbi beam search over the graph, and the best readings of its word lattice."""
