"""The JSON API. Each operation's docstring is its description in OpenAPI."""
