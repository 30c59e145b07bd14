"""What the default rollout gains over its base."""

from publishing import SEED, gain, publish

from rs_train import compare

EPISODES = {"tight": 6000, "low": 1000, "high": 1000}

if __name__ == "__main__":
    rows = [
        {"scenario": name, "episodes": f"{episodes:,}"}
        | {
            base: gain(compare([base, f"rollout:{base}"], name, episodes, SEED).difference(1))
            for base in ("ea", "aoap", "kg")
        }
        for name, episodes in EPISODES.items()
    ]
    publish("rollout", rows)
