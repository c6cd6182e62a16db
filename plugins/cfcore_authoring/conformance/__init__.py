"""The conformance kit: `exercises` call each contract, the `harness` records the outputs, and the rules judge them."""
