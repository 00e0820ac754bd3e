title: "spacy-relex"
description: "Train, score and package relation extractors on the sample and on public corpora."

vars:
  # The preset to train: fast, cnn, crcnn, attention_cnn, pcnn, aggcn or transformer. The gids, joint,
  # pubmed, redocred and cdr workflows have their own.
  model: "fast"
  # For the redocred and cdr workflows: the pretrained encoder.
  encoder: "sentence-transformers/all-MiniLM-L12-v2"
  seed: 0
  # For the pubmed workflow: binary or ternary, and the fold to test on.
  arity: "ternary"
  fold: 0
  # The folder that holds the corpora. `spacy project assets` downloads them into it. If you
  # have them already, under the paths that `assets` lists, name that folder instead.
  data: "assets"
  # WordNet's files, for the `wordnet` command.
  wordnet: "/usr/share/wordnet"
  # Further arguments for `spacy train`, as in --vars.options " --training.max_steps 400".
  options: ""
  github: "https://raw.githubusercontent.com"

directories: ["assets", "corpus", "training", "metrics", "packages"]

assets:
  - dest: "${vars.data}/semeval2010/TRAIN_FILE.TXT"
    url: "${vars.github}/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_training/TRAIN_FILE.TXT"
    checksum: "00313246d2c0987371ec18478a69ebdc"
    description: "SemEval-2010 Task 8 (Hendrickx et al. 2010), CC BY 3.0"
  - dest: "${vars.data}/semeval2010/TEST_FILE_FULL.TXT"
    url: "${vars.github}/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT"
    checksum: "992ced37aa4d4da04eba94ad29639b18"
  - dest: "${vars.data}/conll04/spert/conll04_train.json"
    url: "${vars.github}/Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data/CONLL04/train_triples.json"
    checksum: "131743b131daa6d558c4b6005adcd1ba"
    description: "CoNLL04 (Roth and Yih 2004), split by Gupta et al. 2016, as JSON by Eberts and Ulges 2020"
  - dest: "${vars.data}/conll04/spert/conll04_dev.json"
    url: "${vars.github}/Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data/CONLL04/dev_triples.json"
    checksum: "56272cbdf45a49eb54e237c0641ba84f"
  - dest: "${vars.data}/conll04/spert/conll04_test.json"
    url: "${vars.github}/Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data/CONLL04/test_triples.json"
    checksum: "7bbe3590eaf09372842f249b8b7c5990"
  - dest: "${vars.data}/gids/dev.tsv"
    url: "${vars.github}/SharmisthaJat/RE-DS-Word-Attention-Models/ed2faedc30d58fbc7f61afe0e3615111e3317f77/Data/GIDS/dev.tsv"
    checksum: "8854805881c1032c073ebf79cd880e41"
    description: "GIDS (Jat, Khandelwal and Talukdar 2018)"
  - dest: "${vars.data}/gids/test.tsv"
    url: "${vars.github}/SharmisthaJat/RE-DS-Word-Attention-Models/ed2faedc30d58fbc7f61afe0e3615111e3317f77/Data/GIDS/test.tsv"
    checksum: "f506acaee37f8c2d84826f315621f959"
  - dest: "${vars.data}/pubmed-nary/binary/0/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/0/test.json"
    checksum: "e382d38ca10183688356313ddeaacf78"
    description: "PubMed n-ary (Peng et al. 2017), in the form of Guo, Zhang and Lu 2019"
  - dest: "${vars.data}/pubmed-nary/binary/1/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/1/test.json"
    checksum: "e06226ea464627a808a2c72cfd8034c7"
  - dest: "${vars.data}/pubmed-nary/binary/2/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/2/test.json"
    checksum: "cd34e4643a08bb45f604f2fcbb744ea2"
  - dest: "${vars.data}/pubmed-nary/binary/3/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/3/test.json"
    checksum: "67c5209ca72ec08fc16987aa4d5e108d"
  - dest: "${vars.data}/pubmed-nary/binary/4/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/4/test.json"
    checksum: "25d917932c5286bc7bfeb7a27c71c614"
  - dest: "${vars.data}/pubmed-nary/ternary/0/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/0/test.json"
    checksum: "8cb8a7c5372a63e32453f0269ee3e1dc"
  - dest: "${vars.data}/pubmed-nary/ternary/1/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/1/test.json"
    checksum: "cf4674dc5373e314e8d7040953f847e2"
  - dest: "${vars.data}/pubmed-nary/ternary/2/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/2/test.json"
    checksum: "27d97c91c7486fbd139167fba9ce0268"
  - dest: "${vars.data}/pubmed-nary/ternary/3/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/3/test.json"
    checksum: "551957566f2db3d76a5b975f2c6e4b44"
  - dest: "${vars.data}/pubmed-nary/ternary/4/test.json"
    url: "${vars.github}/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/4/test.json"
    checksum: "a7735b3bb85a8a6526ace8474c174784"
  - dest: "${vars.data}/scierc/train.json"
    url: "${vars.github}/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/train.json"
    checksum: "67471a3d848ad85a60c6492de7baae77"
    description: "SciERC (Luan, He, Ostendorf and Hajishirzi 2018)"
  - dest: "${vars.data}/scierc/dev.json"
    url: "${vars.github}/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/dev.json"
    checksum: "b34d508baf189b3c113ad4f229698c1d"
  - dest: "${vars.data}/scierc/test.json"
    url: "${vars.github}/JerryHao2001/thesis-tanl/79612fe4a2cfbd5a53b928c5224b7742a7a1515d/data/scierc/test.json"
    checksum: "53b1604a876be450d17f8708c98e915a"
  - dest: "${vars.data}/core/train.json"
    url: "${vars.github}/pnborchert/CORE/168899d289f68baa7648d0896244ae44aac788ee/dataset/train.json"
    checksum: "af14f9343e88080e591c88eff6e45d60"
    description: "CORE (Borchert et al. 2023), CC BY 4.0"
  - dest: "${vars.data}/core/test.json"
    url: "${vars.github}/pnborchert/CORE/168899d289f68baa7648d0896244ae44aac788ee/dataset/test.json"
    checksum: "0b48cbde9f7c6489a8a9d0160a13fd59"
  - dest: "${vars.data}/redocred/dev_revised.json"
    url: "${vars.github}/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json"
    checksum: "99f5fda2cd7c32fcd974a623fe3b9bcb"
    description: "Re-DocRED (Yao et al. 2019; Tan et al. 2022), MIT"
  - dest: "${vars.data}/redocred/test_revised.json"
    url: "${vars.github}/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/test_revised.json"
    checksum: "0e4f0c35e8c62aed53a4c3a897fe7b48"
  - dest: "${vars.data}/bc5cdr/CDR_TrainingSet.PubTator.txt.gz"
    url: "${vars.github}/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TrainingSet.PubTator.txt.gz"
    checksum: "b9505452e350172e663d32b6f4a52d96"
    description: "BioCreative V CDR (Li et al. 2016), public domain"
  - dest: "${vars.data}/bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz"
    url: "${vars.github}/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_DevelopmentSet.PubTator.txt.gz"
    checksum: "e26ac94e22d5aa679061d29a0887c41f"
  - dest: "${vars.data}/bc5cdr/CDR_TestSet.PubTator.txt.gz"
    url: "${vars.github}/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TestSet.PubTator.txt.gz"
    checksum: "cd70f4039634d8eb75a38f2d7dd0d538"
  - dest: "${vars.data}/fewrel/val_wiki.json"
    url: "${vars.github}/thunlp/FewRel/278a2315d2138810a379cd8d5718914dc56e2582/data/val_wiki.json"
    checksum: "3f25573428c0332cb64b367a275ab0c7"
    description: "FewRel (Han et al. 2018), MIT"
  - dest: "${vars.data}/fewrel/pid2name.json"
    url: "${vars.github}/thunlp/FewRel/278a2315d2138810a379cd8d5718914dc56e2582/data/pid2name.json"
    checksum: "0fe4c5a197c83668d1c7ef255cba5474"
  - dest: "${vars.data}/fewrel/mgfte/val.json"
    url: "${vars.github}/ycm094/MG-FTE-main/b18e7a7d57a56ee4bff3717f7a7b8e9f2d550422/data/fewrel/val.json"
    checksum: "2fbf71e91c24770710cd36bd13cb8057"
  - dest: "${vars.data}/fewrel/mgfte/test.json"
    url: "${vars.github}/ycm094/MG-FTE-main/b18e7a7d57a56ee4bff3717f7a7b8e9f2d550422/data/fewrel/test.json"
    checksum: "993283213935731c0a2ba7ea1720767a"
  - dest: "${vars.data}/fewrel/wiki80/dev.txt"
    url: "${vars.github}/thunlp/RE-Context-or-Names/ae75ef183d0775c4c91ea8656b7cb1ea79fc4bb9/finetune/supervisedRE/data/wiki80/dev.txt"
    checksum: "a3657b87afc5662d25cebf39dd490576"
  - dest: "${vars.data}/fewrel/wiki80/train_0.1.txt"
    url: "${vars.github}/thunlp/RE-Context-or-Names/ae75ef183d0775c4c91ea8656b7cb1ea79fc4bb9/finetune/supervisedRE/data/wiki80/train_0.1.txt"
    checksum: "78aaebea57bcffd32a2439a5e7d8a26f"
  - dest: "${vars.data}/gap/gap-development.tsv"
    url: "${vars.github}/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-development.tsv"
    checksum: "58a81a76c0a59f63fc1a40b37ef36eb8"
    description: "GAP (Webster et al. 2018), Apache-2.0"
  - dest: "${vars.data}/gap/gap-test.tsv"
    url: "${vars.github}/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-test.tsv"
    checksum: "48f217091cd94ad07fcbc8bfa9dfbe6b"
  - dest: "${vars.data}/gap/gap-validation.tsv"
    url: "${vars.github}/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80/gap-validation.tsv"
    checksum: "67d0ac9a2a821a7af51b3ca72e5eacab"
  - dest: "${vars.data}/knowledgenet/human_readable-v10-notest.zip"
    url: "${vars.github}/diffbot/knowledge-net/abc4ed3ebb88bfde8c1f02709371324ae6347ba0/human_readable-v10-notest.zip"
    checksum: "c1fcc3731a9ec3b4a04d6e885f1f150b"
    description: "KnowledgeNet (Mesquita et al. 2019), CC BY-SA 4.0"

workflows:
  demo: [demo-graph, demo-train, demo-evaluate, demo-show]
  semeval: [semeval-convert, semeval-train, semeval-evaluate, semeval-package]
  conll04: [conll04-convert, conll04-train, conll04-evaluate, conll04-package]
  gids: [gids-convert, gids-train, gids-evaluate]
  joint: [conll04-convert, joint-given, joint-table, joint-tokens]
  pubmed: [pubmed-convert, pubmed-train, pubmed-evaluate]
  scierc: [scierc-convert, scierc-train, scierc-evaluate]
  sanwen: [sanwen-convert, sanwen-pairs, sanwen-texts]
  redocred: [redocred-convert, redocred-train, redocred-evaluate]
  cdr: [cdr-convert, cdr-train, cdr-evaluate]
  general: [general-corpus, general-train, general-release]

commands:
  - name: demo-graph
    help: "Print the ready-made model's facts for the sample articles, and draw their graph."
    script:
      - "python scripts/demo.py assets/sample/articles training/demo-graph.html"
  - name: demo-train
    help: "Train a recogniser and an extractor on the sample corpus."
    script:
      - "python -m spacy_relex init-config training/demo.cfg --preset ${vars.model} --train-ner --force"
      - "python -m spacy train training/demo.cfg --output training/demo --paths.train assets/sample/train.jsonl --paths.dev assets/sample/dev.jsonl --components.relation_extractor.symmetric '[\"partner_of\"]' --training.max_steps 400 --training.eval_frequency 200 --system.seed ${vars.seed} ${vars.options}"
  - name: demo-evaluate
    help: "Score the demo's pipeline on the sample's test part."
    script:
      - "python -m spacy_relex evaluate training/demo/model-best assets/sample/test.jsonl --output metrics/demo.json --force"
  - name: demo-show
    help: "Print the relations in a few new sentences."
    script:
      - "python scripts/show.py training/demo/model-best"

  - name: general-corpus
    help: "Make the ready-made model's corpora. This needs en_core_web_sm."
    script:
      - "python scripts/check_assets.py '${vars.data}' core redocred fewrel gap knowledgenet"
      - "python -m general.corpus '${vars.data}' corpus/general"
  - name: general-train
    help: "Train it on the public annotation, on the model-labelled sentences, and briefly on short statements."
    script:
      - "python -m general.config training/general.cfg"
      - "python -m spacy train training/general.cfg --output training/general/public --paths.train corpus/general/public.jsonl --paths.dev corpus/general/dev.jsonl --training.max_steps 600 --training.eval_frequency 600 --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy train training/general.cfg --output training/general/main --paths.train corpus/general/main.jsonl --paths.dev corpus/general/dev.jsonl --initialize.components.relation_extractor.start_from training/general/public/model-last --training.max_steps 5500 --training.eval_frequency 1100 --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy train training/general.cfg --output training/general/last --paths.train corpus/general/last.jsonl --paths.dev corpus/general/dev.jsonl --initialize.components.relation_extractor.start_from training/general/main/model-last --training.max_steps 360 --training.eval_frequency 360 --training.optimizer.learn_rate.initial_rate 0.00025 --training.optimizer.learn_rate.warmup_steps 30 --system.seed ${vars.seed} ${vars.options}"
  - name: general-release
    help: "Round and calibrate it. The result can take the place of spacy_relex/weights."
    script:
      - "python -m general.release training/general/last/model-last corpus/general/dev.jsonl packages/weights"

  - name: wordnet
    help: "Make a lookup table of hypernyms from WordNet."
    script:
      - "python scripts/wordnet.py '${vars.wordnet}' corpus/hypernyms"

  - name: semeval-convert
    help: "Convert SemEval-2010 Task 8, and cut a dev set from its training part."
    script:
      - "python scripts/check_assets.py '${vars.data}' semeval2010"
      - "python -m spacy_relex convert '${vars.data}/semeval2010/TRAIN_FILE.TXT' corpus/semeval/train.jsonl --dev corpus/semeval/dev.jsonl --force"
      - "python -m spacy_relex convert '${vars.data}/semeval2010/TEST_FILE_FULL.TXT' corpus/semeval/test.jsonl --force"
  - name: semeval-train
    help: "Train on SemEval's given spans."
    script:
      - "python -m spacy train configs/${vars.model}.cfg --output training/semeval/${vars.model} --paths.train corpus/semeval/train.jsonl --paths.dev corpus/semeval/dev.jsonl --system.seed ${vars.seed} ${vars.options}"
  - name: semeval-evaluate
    help: "Score on SemEval's test set, by the official metric."
    script:
      - "python -m spacy_relex evaluate training/semeval/${vars.model}/model-best corpus/semeval/test.jsonl --metric semeval --output metrics/semeval-${vars.model}-${vars.seed}.json --force"
  - name: semeval-package
    help: "Package the SemEval pipeline."
    script:
      - "python -m spacy package training/semeval/${vars.model}/model-best packages --name semeval_${vars.model} --version 0.1.0 --build wheel --force"

  - name: conll04-convert
    help: "Convert CoNLL04."
    script:
      - "python scripts/check_assets.py '${vars.data}' conll04/spert"
      - "python -m spacy_relex convert '${vars.data}/conll04/spert/conll04_train.json' corpus/conll04/train.jsonl --force"
      - "python -m spacy_relex convert '${vars.data}/conll04/spert/conll04_dev.json' corpus/conll04/dev.jsonl --force"
      - "python -m spacy_relex convert '${vars.data}/conll04/spert/conll04_test.json' corpus/conll04/test.jsonl --force"
  - name: conll04-train
    help: "Train a recogniser and an extractor on CoNLL04."
    script:
      - "python -m spacy_relex init-config training/conll04.cfg --preset ${vars.model} --train-ner --force"
      - "python -m spacy train training/conll04.cfg --output training/conll04/${vars.model} --paths.train corpus/conll04/train.jsonl --paths.dev corpus/conll04/dev.jsonl --system.seed ${vars.seed} ${vars.options}"
  - name: conll04-evaluate
    help: "Score on CoNLL04's test set, on gold spans and end to end."
    script:
      - "python -m spacy_relex evaluate training/conll04/${vars.model}/model-best corpus/conll04/test.jsonl --output metrics/conll04-${vars.model}-${vars.seed}.json --force"
  - name: conll04-package
    help: "Package the CoNLL04 pipeline."
    script:
      - "python -m spacy package training/conll04/${vars.model}/model-best packages --name conll04_${vars.model} --version 0.1.0 --build wheel --force"

  - name: gids-convert
    help: "Convert GIDS. Its test file, the larger one, is for training, and its dev file for scoring."
    script:
      - "python scripts/check_assets.py '${vars.data}' gids"
      - "python -m spacy_relex convert '${vars.data}/gids/test.tsv' corpus/gids/train.jsonl --dev corpus/gids/dev.jsonl --dev-share 0.15 --force"
      - "python -m spacy_relex convert '${vars.data}/gids/dev.tsv' corpus/gids/test.jsonl --force"
  - name: gids-train
    help: "Train on GIDS's bags."
    script:
      - "python -m spacy train configs/pcnn_bags.cfg --output training/gids --paths.train corpus/gids/train.jsonl --paths.dev corpus/gids/dev.jsonl --system.seed ${vars.seed} ${vars.options}"
  - name: gids-evaluate
    help: "Score the ranking of facts, and draw its curve."
    script:
      - "python -m spacy_relex evaluate training/gids/model-best corpus/gids/test.jsonl --metric bags --output metrics/gids-${vars.seed}.json --curve metrics/gids-${vars.seed}.svg --force"

  - name: joint-given
    help: "Train and score the joint CRF on CoNLL04 in setup 1: pairs of given spans."
    script:
      - "python -m spacy train configs/joint_crf.cfg --output training/joint/given --paths.train corpus/conll04/train.jsonl --paths.dev corpus/conll04/dev.jsonl --components.relation_extractor.candidates.spans given --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy_relex evaluate training/joint/given/model-best corpus/conll04/test.jsonl --metric joint --output metrics/joint-given-${vars.seed}.json --force"
  - name: joint-table
    help: "Train and score the joint CRF on CoNLL04 in setup 2: table filling with given boundaries."
    script:
      - "python -m spacy train configs/joint_crf.cfg --output training/joint/table --paths.train corpus/conll04/train.jsonl --paths.dev corpus/conll04/dev.jsonl --components.relation_extractor.candidates.spans table --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy_relex evaluate training/joint/table/model-best corpus/conll04/test.jsonl --metric joint --output metrics/joint-table-${vars.seed}.json --force"
  - name: joint-tokens
    help: "Train and score the joint CRF on CoNLL04 in setup 3: table filling over bare tokens."
    script:
      - "python -m spacy train configs/joint_crf.cfg --output training/joint/tokens --paths.train corpus/conll04/train.jsonl --paths.dev corpus/conll04/dev.jsonl --components.relation_extractor.candidates.spans tokens --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy_relex evaluate training/joint/tokens/model-best corpus/conll04/test.jsonl --metric joint --ignore-type Other --output metrics/joint-tokens-${vars.seed}.json --force"

  - name: pubmed-convert
    help: "Cut out one fold of the PubMed n-ary corpus, and score a baseline that reads only names."
    script:
      - "python scripts/check_assets.py '${vars.data}' pubmed-nary/${vars.arity}"
      - "python scripts/pubmed.py '${vars.data}/pubmed-nary/${vars.arity}' ${vars.fold} corpus/pubmed/${vars.arity}-${vars.fold}"
  - name: pubmed-train
    help: "Train AGGCN on the other four folds, with the corpus's own trees."
    script:
      - "python -m spacy_relex init-config training/pubmed.cfg --preset aggcn --corpus-parse --force"
      - "python -m spacy train training/pubmed.cfg --output training/pubmed/${vars.arity}-${vars.fold} --paths.train corpus/pubmed/${vars.arity}-${vars.fold}/train.jsonl --paths.dev corpus/pubmed/${vars.arity}-${vars.fold}/dev.jsonl --components.relation_extractor.candidates.max_distance 1500 --training.batcher.size 1500 --training.max_steps 800 --training.eval_frequency 200 --system.seed ${vars.seed} ${vars.options}"
  - name: pubmed-evaluate
    help: "Score five classes and two: on the fold, on its single sentences, and on its unseen passages."
    script:
      - "python -m spacy_relex evaluate training/pubmed/${vars.arity}-${vars.fold}/model-best corpus/pubmed/${vars.arity}-${vars.fold}/test.jsonl --metric accuracy --output metrics/pubmed/${vars.arity}-${vars.fold}-test.json --force"
      - "python -m spacy_relex evaluate training/pubmed/${vars.arity}-${vars.fold}/model-best corpus/pubmed/${vars.arity}-${vars.fold}/single.jsonl --metric accuracy --output metrics/pubmed/${vars.arity}-${vars.fold}-single.json --force"
      - "python -m spacy_relex evaluate training/pubmed/${vars.arity}-${vars.fold}/model-best corpus/pubmed/${vars.arity}-${vars.fold}/unseen.jsonl --metric accuracy --output metrics/pubmed/${vars.arity}-${vars.fold}-unseen.json --force"

  - name: scierc-convert
    help: "Convert SciERC's whole abstracts."
    script:
      - "python scripts/check_assets.py '${vars.data}' scierc"
      - "python -m spacy_relex convert '${vars.data}/scierc/train.json' corpus/scierc/train.jsonl --force"
      - "python -m spacy_relex convert '${vars.data}/scierc/dev.json' corpus/scierc/dev.jsonl --force"
      - "python -m spacy_relex convert '${vars.data}/scierc/test.json' corpus/scierc/test.jsonl --force"
  - name: scierc-train
    help: "Train a recogniser and an extractor, with two symmetric labels."
    script:
      - "python -m spacy_relex init-config training/scierc.cfg --preset ${vars.model} --train-ner --corpus corpus/scierc/train.jsonl --force"
      - "python -m spacy train training/scierc.cfg --output training/scierc/${vars.model} --paths.dev corpus/scierc/dev.jsonl --components.relation_extractor.symmetric '[\"COMPARE\", \"CONJUNCTION\"]' --system.seed ${vars.seed} ${vars.options}"
  - name: scierc-evaluate
    help: "Score on SciERC's test set, on gold spans and from raw text."
    script:
      - "python -m spacy_relex evaluate training/scierc/${vars.model}/model-best corpus/scierc/test.jsonl --output metrics/scierc-${vars.model}-${vars.seed}.json --force"

  - name: sanwen-convert
    help: "Convert SanWen's Chinese essays, whole and as the annotated pairs."
    script:
      - "python scripts/sanwen.py '${vars.data}/sanwen' corpus/sanwen"
  - name: sanwen-pairs
    help: "Train and score as SanWen's papers do: choose the label of each annotated pair."
    script:
      - "python -m spacy_relex init-config training/sanwen-pairs.cfg --preset ${vars.model} --lang zh --assume-related --force"
      - "python -m spacy train training/sanwen-pairs.cfg --output training/sanwen/pairs/${vars.model} --paths.train corpus/sanwen/pairs/train.jsonl --paths.dev corpus/sanwen/pairs/dev.jsonl --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy_relex evaluate training/sanwen/pairs/${vars.model}/model-best corpus/sanwen/pairs/test.jsonl --output metrics/sanwen-pairs-${vars.model}-${vars.seed}.json --force"
  - name: sanwen-texts
    help: "Train and score on all pairs of the essays' gold spans."
    script:
      - "python -m spacy_relex init-config training/sanwen-texts.cfg --preset ${vars.model} --lang zh --force"
      - "python -m spacy train training/sanwen-texts.cfg --output training/sanwen/texts/${vars.model} --paths.train corpus/sanwen/texts/train.jsonl --paths.dev corpus/sanwen/texts/dev.jsonl --system.seed ${vars.seed} ${vars.options}"
      - "python -m spacy_relex evaluate training/sanwen/texts/${vars.model}/model-best corpus/sanwen/texts/test.jsonl --output metrics/sanwen-texts-${vars.model}-${vars.seed}.json --force"

  - name: redocred-convert
    help: "Convert Re-DocRED. Its dev file is for training, and its test file for scoring."
    script:
      - "python scripts/check_assets.py '${vars.data}' redocred"
      - "python scripts/convert_asset.py '${vars.data}/redocred/dev_revised.json' corpus/redocred/train.jsonl"
      - "python scripts/convert_asset.py '${vars.data}/redocred/test_revised.json' corpus/redocred/test.jsonl"
  - name: redocred-train
    help: "Train the document model on Re-DocRED's given entities."
    script:
      - "python -m spacy_relex train corpus/redocred/train.jsonl training/redocred --given-spans --model '${vars.encoder}' --seed ${vars.seed} --force"
  - name: redocred-evaluate
    help: "Score the facts of Re-DocRED's test set, and those that training hasn't seen."
    script:
      - "python -m spacy_relex evaluate training/redocred corpus/redocred/test.jsonl --metric facts --seen corpus/redocred/train.jsonl --output metrics/redocred-${vars.seed}.json --force"

  - name: cdr-convert
    help: "Convert CDR. Its training and development sets together are for training."
    script:
      - "python scripts/check_assets.py '${vars.data}' bc5cdr"
      - "python scripts/convert_asset.py '${vars.data}/bc5cdr/CDR_TrainingSet.PubTator.txt.gz' '${vars.data}/bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz' corpus/cdr/train.jsonl"
      - "python scripts/convert_asset.py '${vars.data}/bc5cdr/CDR_TestSet.PubTator.txt.gz' corpus/cdr/test.jsonl"
  - name: cdr-train
    help: "Train the document model on CDR's given entities."
    script:
      - "python -m spacy_relex train corpus/cdr/train.jsonl training/cdr --given-spans --model '${vars.encoder}' --seed ${vars.seed} --force"
  - name: cdr-evaluate
    help: "Score the facts of CDR's test set, and those that training hasn't seen."
    script:
      - "python -m spacy_relex evaluate training/cdr corpus/cdr/test.jsonl --metric facts --seen corpus/cdr/train.jsonl --output metrics/cdr-${vars.seed}.json --force"
