# One case per request shape, over three domains of about 2,000 tokens of instructions each.
# Pellowick Yard and its rules are invented. Cases and reference answers are model-written.
name: patterns
instructions: >-
  You are the members' assistant at Pellowick Yard, a shared workshop with a woodshop, a pottery
  and a print room. Answer every part of the question in a few sentences. Quote limits and times
  exactly, and say so when you do not know.
writes: false

domains:
  woodshop:
    description: Woodworking rules, machines, timber and when a machine is free.
    instructions_file: woodshop.md
    boundary: Not clay, kilns or printing.
    returns: The woodshop rule or free slot that was asked for, with exact figures.
    tools:
      - name: find_machine_slot
        description: Find the next free booking slot on a woodshop machine.
        parameters:
          type: object
          properties:
            machine: {type: string, description: The machine's name.}
          required: [machine]

  pottery:
    description: Clay, glazes, kiln rules and the progress of a member's firing.
    instructions_file: pottery.md
    boundary: Not woodworking or printing.
    returns: The pottery rule or firing progress that was asked for, with exact figures.
    tools:
      - name: get_firing
        description: Get the progress of a member's pots, by the number on their firing slip.
        parameters:
          type: object
          properties:
            slip: {type: string, description: The number on the firing slip.}
          required: [slip]

  printing:
    description: Screen, letterpress and stencil printing, artwork, paper and print orders.
    instructions_file: printing.md
    boundary: Not woodworking, clay or kilns.
    returns: The print room rule or order progress that was asked for, with exact figures.
    tools:
      - name: get_print_order
        description: Get the progress and price of a print order, by its number.
        parameters:
          type: object
          properties:
            order: {type: string, description: The order number.}
          required: [order]

cases: cases.jsonl
