"""Writes gensim.json: random documents and topics, with gensim's scores. Run with python -P."""
import json
import pathlib
import random

import gensim
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

random.seed(1)
terms = 30
documents = [sorted({(i % 3 * 10 + int(random.expovariate(0.2))) % terms for _ in range(6)}) for i in range(60)]
topics = [[0, 1, 2, 3, 4], [12, 10, 11, 15, 13], [20, 9, 28, 1, 17], [7, 29, 19, 8, 18]]
texts = [[str(j) for j in d] for d in documents]
dictionary = Dictionary(texts)


def score(measure):
    return [
        CoherenceModel(topics=[[str(j) for j in t]], texts=texts, dictionary=dictionary, coherence=measure,
                       window_size=1000, processes=1).get_coherence()
        for t in topics
    ]


result = dict(gensim=gensim.__version__, terms=terms, documents=documents, topics=topics, npmi=score("c_npmi"), umass=score("u_mass"))
pathlib.Path(__file__).with_suffix(".json").write_text(json.dumps(result) + "\n")
