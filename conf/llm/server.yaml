# An OpenAI-compatible server, such as vLLM, Ollama or a hosted API. Give llm.url and llm.model.
backend: server
url: ???
model: ???
api_key: ${oc.env:LLM_API_KEY,""}
