"""The parts of the tagger: words, terms, negation, the CRF and the illness classifier."""
