"""Call a language model through the OpenAI chat-completions protocol."""
