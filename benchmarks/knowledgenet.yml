CEO: {templates: "{tail} is the CEO of {head}.", head: ORG, tail: PERSON}
CHILD_OF: {templates: "{head} is a child of {tail}.", head: PERSON, tail: PERSON}
EDUCATED_AT: {templates: "{head} studied at {tail}.", head: PERSON, tail: ORG}
EMPLOYEE_OR_MEMBER_OF: {templates: "{head} has worked for {tail}.", head: PERSON, tail: ORG}
FOUNDED_BY: {templates: "{head} was founded by {tail}.", head: ORG, tail: PERSON}
HEADQUARTERS: {templates: "{head} is based in {tail}.", head: ORG, tail: GPE}
PLACE_OF_BIRTH: {templates: "{head} was born in {tail}.", head: PERSON, tail: GPE}
PLACE_OF_RESIDENCE: {templates: "{head} has lived in {tail}.", head: PERSON, tail: GPE}
SPOUSE: {templates: "{head} married {tail}.", head: PERSON, tail: PERSON, symmetric: true}
SUBSIDIARY_OF: {templates: "{head} is owned by {tail}.", head: ORG, tail: ORG}
