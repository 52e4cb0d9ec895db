# yaml-language-server: $schema=evalset.schema.json
#
# An invented town library, with model-written cases. Replace it with your own assistant.
#   archlab check .                 finds mistakes, with no model call
#   archlab compare --evalset .     runs every architecture, on the free ideal model
name: library

# Every agent gets these. Longer text can go in a file: `instructions_file: prompt.md`.
instructions: >-
  You are the assistant of Fernleigh Library. Answer every part of the question in a few
  sentences. Look facts up, and quote dates and amounts exactly.

# A domain is an area of work that a split would give to one specialist.
domains:
  catalogue:
    # What a router or supervisor sees when it chooses a specialist.
    description: Which books the library owns, where they are shelved, and upcoming events.
    # What only this specialist is told.
    instructions: Give the shelf mark of every book that you mention, and say if a copy is in.
    # These two complete a subagent's brief.
    returns: The books or events that were found, with shelf marks, dates and places left.
    boundary: Not a member's own loans or fines.
    tools:
      # Code really runs, hundreds of times, so each tool must say whether it writes.
      # It can be a plain function, a LangChain tool or an Agents SDK function tool.
      - {code: "tools.py:search_books", writes: false}
      # A declared tool has no code. It replies with the `result` recorded in the case.
      - name: list_events
        description: List the talks, clubs and story times of one month.
        parameters:
          type: object
          properties:
            month: {type: string, description: "The month's name, such as March."}
          required: [month]
        latency_s: 0.4 # optional: what the real one takes
      # The tools of an MCP server:
      # - mcp: {command: python, args: [server.py], env: {API_KEY: "${API_KEY}"}}
      #   only: [search_archive]
      #   writes: false

  loans:
    description: One member's borrowed items, due dates, renewals and fines.
    instructions: >-
      Renew a loan only when the member asks you to. A renewal adds three weeks.
      Members may borrow up to 12 items at a time.
    returns: The member's loans, dates and amounts, and whether a renewal went through.
    boundary: Not what the library owns, and not events.
    writes: false # the default for this domain's tools
    tools:
      - code: tools.py:list_loans
      - code: tools.py:get_fines
      # A tool that writes never runs. It is answered like a declared tool.
      - {code: "tools.py:renew_loan", writes: true}

# JSONL, JSON, YAML, CSV or xlsx. Only each case's question is required.
cases: cases.jsonl

# Files that the tools read, so that a run notices when they change:
# data: [fixtures/*.json]
