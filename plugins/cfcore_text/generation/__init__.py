"""The audit of generative models: swap prompts, sample answers, score them and compare the groups."""
