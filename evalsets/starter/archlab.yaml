# An arm is an architecture with its options and models. --arch takes its name:
#   archlab compare --evalset . --arch single,handoffs,catalogue-first
arms:
  catalogue-first:
    architecture: handoffs
    options: {first_agent: catalogue} # no triage agent: this domain's specialist starts

  forwarding:
    architecture: subagents
    options: {forward_report: true} # a lone specialist's report goes straight to the user

  # Naming a live model spends money.
  # large-lead:
  #   architecture: subagents
  #   descriptions: sharp # a set of other wordings, from `descriptions` in evalset.yaml
  #   lead: {model: "openai:gpt-6.1-sol"}
  #   specialist: {model: "ollama:qwen3", temperature: 0}
