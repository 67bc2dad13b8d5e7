# SmolLM2 with 135 million parameters. It tests the path, and is too small to judge well.
backend: local
model: HuggingFaceTB/SmolLM2-135M-Instruct
