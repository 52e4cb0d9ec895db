# Tarnwick, its customers and its tickets are invented. Cases and reference answers are model-written.
name: support
instructions: >-
  You are the support assistant for Tarnwick, a hosted database backup service. Answer every part
  of the question in a few sentences. Look facts up, never guess, and quote figures exactly.
  You already know that phone support closes at 18:00 UTC on weekdays, the status page is
  status.tarnwick.example, and vulnerability reports go to security@tarnwick.example.
writes: false

domains:
  docs:
    description: Product documentation, settings, errors, plans and recent changes.
    instructions: |
      For questions about how Tarnwick works, rely on the published documentation, not on what other backup products do.
      - A snapshot is one stored backup. The collector is the program that customers run beside their database.
      - Write setting names, commands, error codes and API paths exactly as they are documented, and give every number with its unit.
      - Keep a setting's default apart from its maximum, and say which plan a limit belongs to.
      - For an error, give the cause and then the fix.
      - When behaviour has changed, name the version that changed it.
      - If the documentation does not cover something, say so.
    boundary: Not a particular customer's tickets or account, and not bugs under investigation.
    returns: The documented facts that were asked for, with exact figures and names, or what was not found.
    tools:
      - code: tools.py:search_docs
      - code: tools.py:read_article
      - code: tools.py:search_faq
      - code: tools.py:lookup_setting
      - code: tools.py:lookup_error
      - code: tools.py:get_plan
      - code: tools.py:search_api_reference
      - code: tools.py:search_changelog

  tickets:
    description: Support tickets, customer accounts, known problems and recent changes.
    instructions: |
      For questions about a customer's problem or account, rely on the support records, and report only what they say.
      - Quote the number of each ticket that you mention, and give its status and priority in the record's own words.
      - When the messages on a ticket disagree, the latest one stands.
      - Never promise a fix, a date or a refund that is not on record.
      - You may pass on what fixed another customer's problem, but leave out that customer's name.
      - For a known bug, give the workaround if there is one.
      - You can read the records but cannot change them. If there is no matching record, say so.
    boundary: Not how the product is documented to work, its settings, or what each plan includes.
    returns: What the records say about the ticket, account or bug, with ids and exact figures, or what was not found.
    tools:
      - code: tools.py:search_tickets
      - code: tools.py:get_ticket
      - code: tools.py:get_ticket_history
      - code: tools.py:list_tickets
      - code: tools.py:get_account
      - code: tools.py:search_known_issues
      - code: tools.py:search_changelog

descriptions:
  vague: {}  # the docstrings in tools.py and the domain descriptions above
  sharp:
    domains:
      docs: >-
        How Tarnwick works for everyone: guides, settings, error codes, the API, what each plan
        includes, billing and support policies, and release notes. Not one customer's ticket or
        account, and not current bugs.
      tickets: >-
        What happened to a particular customer: their tickets and account, how others solved a
        problem, current bugs and the releases that fixed old ones. Not how the product works, what
        an error code means, plan limits or policies.
    tools:
      search_docs: >-
        Search the technical guides by topic: setup, networking, encryption, storage, restores.
        Not for billing or policy, a named setting, an error code or the API.
      read_article: >-
        Read one whole guide, given a slug from the user or from an earlier result. Not a search.
      search_faq: >-
        Search billing and policy answers: invoices, trials, discounts, cancelling, deleted data,
        how support handles tickets. Not for technical setup or one customer's records.
      lookup_setting: >-
        Get the default and allowed values of one collector setting, by its name. Not for plan
        limits or API rate limits.
      lookup_error: >-
        Get the cause and fix of one error code (an E and three digits). Not for symptoms without
        a code, or for ticket numbers.
      get_plan: >-
        Get the price, storage, database limit and retention of a plan, by the plan's name. Not
        for which plan a customer is on.
      search_api_reference: >-
        Find a REST endpoint's path, page size and rate limit by what it does. Not for collector
        settings or guides.
      search_changelog: >-
        Find which released version added, changed or fixed something, by topic or version number.
        Not for bugs that are still unfixed.
      search_tickets: >-
        Search all customers' tickets by symptom, to see how someone else solved it. Not for how
        the product works, or when you have a ticket number or customer name.
      get_ticket: >-
        Get one ticket's status, priority, assigned team and summary, by its number. Not the
        messages on it.
      get_ticket_history: >-
        Read the messages on one ticket, by its number: what support asked, advised or promised.
        Not its status, priority or team.
      list_tickets: >-
        List the number, subject and status of each ticket of one customer, by company name. Not
        a search by topic.
      get_account: >-
        Get one customer's plan name, storage used, region and renewal date, by company name. Not
        what a plan includes, and not their tickets.
      search_known_issues: >-
        Search confirmed, unfixed bugs by symptom or KI number, for the workaround and planned fix.
        Not for what an error code means, or for fixes already released.

data: [corpus.json]
cases: cases.jsonl
