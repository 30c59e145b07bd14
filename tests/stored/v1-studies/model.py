import random


def cost(design, seed):
    return design["size"] + 10 * (design["overflow"] == "TRUE") + random.Random(seed).random()
