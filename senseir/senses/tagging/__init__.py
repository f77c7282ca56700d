"""From a use of a word to its context vector, and from that to a cluster."""
