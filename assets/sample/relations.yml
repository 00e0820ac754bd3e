works_for:
  templates: ["{head} works for {tail}."]
  head: [PERSON]
  tail: [ORG]
acquired:
  templates: ["{head} bought {tail}."]
  head: [ORG]
  tail: [ORG]
