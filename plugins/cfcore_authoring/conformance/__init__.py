"""The conformance kit: `exercises` call each contract, their outputs are recorded, and the rules judge those."""
