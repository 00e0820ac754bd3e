"""Common first names that tell whom "he" or "she" can mean. Any other name may be either."""

from ..util.words import word_set

MALE_NAMES = word_set("""
    aaron abdul abdullah abraham adam adolf adrian ahmad ahmed aidan akira alan albert alberto
    alejandro aleksandr alessandro alexander alexandre alexei alfonso alfred alfredo ali allan allen
    alvin amit anders andre andreas andrei andres andrew andy angus anthony antoine anton antonin
    antonio antti archibald arjun arne arnold arthur arturo august augustus axel barack barry ben
    benedict benjamin bernard bernardo bernhard bernie bert bill billy bjorn bob bobby boris brad
    bradley brandon brendan brett brian bruce bruno bryan caleb calvin carl carlo carlos cecil cesar
    chad charles christian christoph christopher chuck clarence claude claudio clifford clive colin
    connor conrad craig curtis cyril damian dan daniel danny darren dave david dean dennis derek
    desmond diego dieter dirk dmitri dmitry dominic don donald doug douglas duncan dwight dylan earl
    ed eddie edgar edmund eduard eduardo edward edwin elias elijah elon emil emilio emmanuel enrique
    eric erik ernest ernesto ernst ethan eugene evan fabio federico felipe felix ferdinand fernando
    francesco francis francisco franco francois frank franklin franz fred frederic frederick
    friedrich fritz gabriel gareth gary gavin geoff geoffrey georg george georges gerald gerard
    gerhard gilbert giorgio giovanni giuseppe glen glenn gordon graham greg gregory guillaume
    guillermo gunnar gustav gustavo guy hamid hank hans harald harold harry harvey hassan hector
    heinrich heinz helmut henri henrik henry herbert herman hermann hiroshi horace howard hubert
    hugh hugo hussein ian ibrahim ignacio igor imran isaac ivan jack jacob jacques jake jakob james
    jared jason javier jay jeff jeffrey jens jeremy jerome jerry jesse jesus jim jimmy joachim joao
    joe joel johan johann johannes john johnny jon jonas jonathan jorge jose josef joseph josh
    joshua juan jules julian julio julius jurgen justin karim karl keith ken kenji kenneth kevin
    khalid klaus kofi konstantin kurt kwame kyle larry lars laurent lawrence leo leon leonard
    leonardo leonid leopold lewis liam lionel lloyd lorenzo louis luca lucas ludwig luigi luis lukas
    luke magnus mahmoud malcolm manfred manuel marc marcel marco marcus mario mark marko markus
    martin marvin mateo matt matteo matthew matthias maurice max maximilian mehmet michael michel
    mick miguel mikael mike mikhail milton mitch mohamed mohammad mohammed morris moses muhammad
    murray mustafa napoleon narendra nathan nathaniel ned neil nelson nicholas nick nicolas nigel
    nikolai nils noah norman olaf oleg oliver olivier omar oscar otto owen pablo paolo patrick paul
    paulo pavel pedro percy pete peter phil philip philipp philippe phillip pierre pieter pietro
    piotr rafael rahul raj rajesh ralph ramon randy raul ravi ray raymond reginald ricardo richard
    rick rob robert roberto rodney rodrigo roger roland rolf ron ronald ross roy rudolf rupert
    russell ryan salvador samir samuel sanjay santiago satya scott sean sebastian sergei sergey
    sergio seth shaun silvio simon stanley stefan stefano stephen steve steven stewart stuart sundar
    sven takashi ted terence theo theodore thomas tim timothy tobias todd tom tomas tommy tony
    travis trevor tyler ulrich victor vijay vikram viktor vincent vladimir walt walter warren wayne
    werner wesley wilhelm will willem william willie winston wolfgang xavier yuri yusuf zachary
""")
FEMALE_NAMES = word_set("""
    abigail ada adele adriana agatha agnes aiko aisha alexandra alice alicia alison allison amanda
    amber amelia amina amy ana anastasia angela anita ann anna anne annette annie astrid audrey
    barbara beatrice beatrix beatriz becky bella beth betty beverly birgit bonnie brenda bridget
    brigitte camilla carla carmen carol caroline carolyn carrie catherine cathy cecilia charlotte
    cheryl chloe christina christine cindy claire clara clare claudia colleen connie constance
    cristina cynthia daisy daniela danielle dawn debbie deborah debra denise diana diane dolores
    donna dora doris dorothy edith edna eileen elaine eleanor elena elisa elisabeth eliza elizabeth
    ella ellen elsa emily emma erica erika erin esther ethel eva eve evelyn fatima fiona flora
    florence frances francesca francoise frida gabriela gabrielle gail georgia geraldine gertrude
    gillian gina giulia gladys gloria grace greta gwen hanna hannah harriet hazel heather heidi
    helen helena helene helga hilary hilda hillary holly ida indira ines inga ingrid irene irina
    iris isabel isabella isabelle jacqueline jane janet janice jasmine jeanne jennifer jenny jessica
    jill joan joanna joanne johanna josephine joy joyce judith judy julia julie juliet june karen
    karin kate katharine katherine kathleen kathryn kathy katie katrina kimberly kirsten kristen
    kristin lakshmi laura lauren leah leila lena lillian lily linda lisa liz lois lorraine louisa
    louise lucia lucy lydia lynn mabel madeleine maggie margaret margot maria marian marianne marie
    marilyn marina marion marjorie marta martha mary matilda maureen maya meg megan melanie melinda
    melissa mia michelle mildred miranda miriam molly monica monique muriel nadia nadine nancy naomi
    natalia natalie natasha nicole nina nora norma olga olivia oprah pamela patricia paula pauline
    peggy penelope petra phoebe phyllis priscilla priya rachel rebecca regina renee rita roberta
    rosa rose rosemary ruby ruth sabine sally samantha sandra sara sarah serena shannon sharon
    sheila sheryl shirley sigrid silvia simone sofia sonia sophia sophie stella stephanie sue susan
    susanna suzanne svetlana sylvia tamara tanya tara tatiana teresa theresa tiffany tina ursula
    valentina valerie vanessa vera veronica victoria viola violet virginia vivian wendy yasmin yoko
    yvonne zaha zoe
""")
