"""One episode as an animated GIF: AlphaRank spends 40 samples on ten alternatives."""

import io

import gymnasium as gym
from PIL import Image

from rs_agents import make_agent
from rs_gym.atomic import write_atomically

env = gym.make("rs_gym:RankSelection-v0", scenario="tight", render_mode="rgb_array")
agent = make_agent("alpharank", env.unwrapped.problem)
observation, ended = env.reset(seed=3)[0], False
frames = [env.render()]
while not ended:
    observation, _, ended, _, info = env.step(agent.predict(observation)[0])
    frames.append(env.render())

first, *rest = (Image.fromarray(frame).quantize(32) for frame in frames)
gif = io.BytesIO()
first.save(
    gif, "gif", save_all=True, append_images=rest, duration=[250] * len(rest) + [2000], loop=0
)
write_atomically("out/episode.gif", gif.getvalue())
print(f"Selected {info['selected']}, correctly: {info['is_success']}. See out/episode.gif")
