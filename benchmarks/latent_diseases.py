"""Write a simulated cohort the size of Lim et al.'s (104 authors, ten months), for `weekcast syndromes` to score.

Usage: python benchmarks/latent_diseases.py FOLDER
"""

import json
import random
import sys
from pathlib import Path

FLU = ("a fever", "a cough", "a sore throat", "body aches", "chills", "a headache")
OTHER = ("a runny nose", "a cough", "a sore throat", "a headache", "back pain", "diarrhea")
CHATTER = (
    "Another lecture and another essay",
    "What a beautiful day for the game",
    "so sick of wasting my time on homework",
    "Leg day at the gym",
    "The chemistry test is tomorrow",
    *["The bus is late again"] * 25,
)


def write_cohort(folder, authors=104, seed=0):
    """Each author has influenza in one month, and four in five write of it. Other ailments come and go."""
    draw, posts, diagnoses = random.Random(seed), [], ["author,month,diagnosis"]
    for author in (f"student-{number}" for number in range(authors)):
        ill_month = draw.randint(1, 10)
        diagnoses.append(f"{author},2022-{ill_month:02},influenza")
        for month in range(1, 11):
            texts = draw.choices(CHATTER, k=draw.randint(5, 25))
            for symptoms, chance, most in ((FLU, 0.8 * (month == ill_month), 5), (OTHER, 0.25, 2)):
                for _ in range(draw.randint(1, most) if draw.random() < chance else 0):
                    texts.append(f"I have {' and '.join(draw.sample(symptoms, draw.randint(1, 3)))}, ugh")
            for text in texts:
                time = f"2022-{month:02}-{draw.randint(1, 28):02}"
                post = {"type": "post", "id": len(posts), "author": author, "time": time, "text": text, "lang": "en"}
                posts.append(json.dumps(post))
    paths = folder / "posts.jsonl", folder / "diagnoses.csv"
    for path, lines in zip(paths, (posts, diagnoses), strict=True):
        path.write_text("\n".join(lines) + "\n")
    return paths


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    print(*write_cohort(Path(sys.argv[1])))
