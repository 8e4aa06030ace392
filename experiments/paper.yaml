title: Collective itemsets and itemset summaries, put to the test
description: >-
  The experiments and examples of Aggarwal and Yu's "A New Framework for Itemset Generation" and of
  Zaki and Meira's "Summarizing Itemsets", at full size, and the questions that they leave open.
  Each claim is in our words and names its source. Verdicts on the paper follow its text as written.
runs:
  - notebook: 00-start-here
  - notebook: 01-impurity-by-corruption
  - notebook: 02-impurity-by-size
  - notebook: 03-final-pass
  - notebook: 04-non-derivable
  - notebook: 05-why-support-misleads
  - notebook: 06-negative-and-dense
  - notebook: 07-conjecture
  - notebook: 08-summaries
  - notebook: 09-unstated-choices
  - notebook: 10-case-study
  - notebook: 12-contest
