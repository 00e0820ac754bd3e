# CoNLL04's relations, for benchmarks/zero_shot.py.
Work_For:
  templates: ["{head} works for {tail}."]
  head: [Peop]
  tail: [Org]
Kill:
  templates: ["{head} killed {tail}.", "{head} is the murderer of {tail}."]
  head: [Peop]
  tail: [Peop]
Live_In:
  templates: ["{head} lives in {tail}.", "{head} is from {tail}."]
  head: [Peop]
  tail: [Loc]
Located_In:
  templates: ["{head} is located in {tail}."]
  head: [Loc]
  tail: [Loc]
OrgBased_In:
  templates: ["{head} is based in {tail}."]
  head: [Org]
  tail: [Loc]
