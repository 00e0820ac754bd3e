"""The English words that the resolver's rules look for, in lower case and without full stops."""

from ..util.words import word_set

#: Titles and nouns for men, and then those for women.
MALE_WORDS = word_set("""
    actor baron boy boyfriend brother businessman chairman congressman count dad duke earl emperor
    father grandfather grandson husband king lord man mr nephew policeman pope prince sheikh sir son
    spokesman stepfather sultan uncle widower
""")
FEMALE_WORDS = word_set("""
    actress aunt baroness businesswoman chairwoman congresswoman countess dame daughter duchess
    empress girl girlfriend granddaughter grandmother lady madame miss mme mom mother mrs ms niece
    policewoman princess queen sister spokeswoman stepmother widow wife woman
""")
#: Nouns for people of either sex.
PERSON_NOUNS = word_set("""
    analyst architect artist athlete attorney author banker billionaire boss candidate champion
    chancellor chief child coach colleague composer defendant director doctor driver economist
    editor employee engineer entrepreneur executive founder friend governor investor journalist
    judge lawmaker lawyer leader manager mayor minister musician officer official owner painter
    partner person pilot player poet politician premier president priest professor reporter
    researcher scientist senator singer soldier spokesperson star student suspect teacher teenager
    victim witness worker writer
""")
GENERATIONS = word_set("""
    ii iii iv jr sr
""")
LEGAL_FORMS = word_set("""
    ab ag as asa bv co company corp corporation gmbh inc incorporated limited llc llp lp ltd nv oy
    oyj plc pty sa se spa
""")
#: Words that end the names of firms.
FIRM_WORDS = word_set("""
    airlines airways associates bank brothers capital electronics energy enterprises foods group
    holding holdings industries international labs media mills motor motors partners pharmaceuticals
    software sons studios systems technologies technology works
""")
#: Nouns that can stand for any company.
FIRM_NOUNS = word_set("""
    brand brewer broadcaster business carrier chain company conglomerate corporation developer
    enterprise firm giant group insurer lender maker manufacturer miner operator producer provider
    publisher retailer startup supplier utility
""")
#: Nouns for an organisation that need its name or an apposition to say so.
BODY_NOUNS = word_set("""
    academy agency airline association band bank board charity club college commission committee
    council court department federation foundation hospital institute league magazine ministry
    museum network newspaper organisation organization party school society studio subsidiary team
    union unit university
""")
#: The same for a place.
PLACE_NOUNS = word_set("""
    city country county district island nation province region town village
""")
#: Modifiers that pick out another one than the entity just spoken of.
CONTRASTS = word_set("""
    acquired acquiring another biggest combined entire first former joint largest last latter local
    main merged new next only original other parent previous rival same second target third whole
""")
#: Verbs whose subject is a person.
HUMAN_VERBS = word_set("""
    attended believed believes born composed died divorced felt graduated grew lived lives married
    painted recalled resigned retired studied taught thinks thought wrote
""")
#: Verbs whose object is no person.
FOUNDING_VERBS = word_set("""
    acquire acquired acquires acquiring bought buy buying buys cofounded establish established found
    founded founding founds incorporated own owned owns sell selling sells sold
""")
#: Verbs whose object may well be an organisation.
MANAGING_VERBS = word_set("""
    chair chaired chairs head headed heads join joined joining joins launched lead leads leave
    leaves leaving led left quit ran renamed run runs started
""")
#: Verbs whose subject is an organisation.
FIRM_VERBS = word_set("""
    acquired based employs founded headquartered listed makes manufactures merged operates owned
    produces sells
""")
#: What an organisation has, and a person hasn't.
FIRM_PARTS = word_set("""
    board ceo chairman customers employees executive executives factories factory founder
    headquarters plant plants profit profits revenue revenues sales shareholders shares spokesman
    spokesperson spokeswoman staff stock subsidiary
""")
#: Verbs whose subject "it" mostly stands for nothing, or for a whole event.
EMPTY_IT_VERBS = word_set("""
    appear appeared appears came come comes depend depends feel feels felt follow follows happen
    happened happens help helps look looked looks matter matters mean means meant rain rained seem
    seemed seems take takes took turn turned turns
""")
SAYING_VERBS = word_set("""
    add added adds admit admits admitted announce announced announces argue argued argues claim
    claimed claims confirm confirmed confirms denied denies deny explain explained explains note
    noted notes recall recalled recalls said say says state stated states tell tells told warn
    warned warns write writes wrote
""")
FORMS_OF_BE = word_set("is was be been being 's ’s")
