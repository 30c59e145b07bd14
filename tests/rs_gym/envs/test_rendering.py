import gymnasium as gym

from helpers import THREE_STEPS, finish, make


def test_rendering_shows_each_alternative():
    env = make(render_mode="ansi")
    env.reset(seed=0)
    env.step(4)
    assert [int(line.split()[1]) for line in env.render().splitlines()[2:]] == [5] * 4 + [6] + [
        5
    ] * 5
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(0)
    assert before.shape == (480, 640, 3)
    assert (before != env.render()).any()


def test_human_mode_without_a_display_prints(capsys):
    with make(render_mode="human", **THREE_STEPS) as env:
        env.reset(seed=0)
        finish(env)
    assert capsys.readouterr().out.count("samples left") == 4


def test_record_video(tmp_path):
    env = gym.wrappers.RecordVideo(make(render_mode="rgb_array", **THREE_STEPS), tmp_path / "v")
    env.reset(seed=0)
    finish(env)
    env.close()
    assert next(tmp_path.glob("v/*.mp4")).stat().st_size > 2000
