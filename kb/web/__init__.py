"""The web pages and the JSON API of `kb serve`. Only `app` and the modules of its routes import FastAPI."""
