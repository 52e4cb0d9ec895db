# Does a better description fix tool selection as well as a split does? Ask a live model:
#   archlab compare --arch single,single-sharp,subagents --model ...
arms:
  single-sharp: {architecture: single, descriptions: sharp}
  handoffs-sharp: {architecture: handoffs, descriptions: sharp}
  subagents-sharp: {architecture: subagents, descriptions: sharp}
