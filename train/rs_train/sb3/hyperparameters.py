"""Our settings for each algorithm. They were searched on `tight`, for three minutes on one core."""

from typing import Any

# A step's shaped reward is mostly noise, so batches are large and credit reaches only a little way.
_PPO = {
    "n_envs": 1024,
    "n_steps": 16,
    "batch_size": 2048,
    "n_epochs": 1,
    "gae_lambda": 0.9,
    "learning_rate": 4e-3,
    "ent_coef": 0.002,
}
_OFF_POLICY = {
    "n_envs": 256,
    "buffer_size": 200_000,
    "batch_size": 512,
    "learning_starts": 2000,
    "train_freq": 1,
    "learning_rate": 2e-3,
}
_Q_LEARNING = {
    **_OFF_POLICY,
    "target_update_interval": 10_000,
    "exploration_final_eps": 0.05,
}
_SCORES = {**_OFF_POLICY, "policy_kwargs": {"net_arch": [64, 64]}}
_SOFT = {**_SCORES, "ent_coef": 1e-4}  # on the scale of one step's reward
# Of a shared network. A narrow one takes more steps in the time, but is too coarse for Q-learning,
# and with few alternatives it settles early on some seeds.
WIDTH, WIDER = 16, 32
ALWAYS_WIDER, WIDER_IF_FEW = ("dqn", "qrdqn"), ("ppo", "maskableppo", "a2c", "trpo")
HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "ppo": _PPO,
    "maskableppo": _PPO,
    "recurrentppo": {**_PPO, "n_envs": 256, "policy_kwargs": {"lstm_hidden_size": 8}},
    "a2c": {
        "n_envs": 128,
        "n_steps": 16,
        "gae_lambda": 0.9,
        "learning_rate": 4e-3,
        "ent_coef": 0.002,
        "use_rms_prop": False,
        "normalize_advantage": True,
    },
    "trpo": {
        "n_envs": 512,
        "n_steps": 32,
        "batch_size": 2048,
        "gae_lambda": 0.5,
        "n_critic_updates": 1,
        "sub_sampling_factor": 8,
    },
    "dqn": _Q_LEARNING,
    "qrdqn": {**_Q_LEARNING, "policy_kwargs": {"n_quantiles": 8}},
    "ars": {"n_envs": 128, "n_eval_episodes": 128, "zero_policy": False},
    "sac": _SOFT,
    "tqc": {
        **_SOFT,
        "policy_kwargs": {"net_arch": [64, 64], "n_quantiles": 8},
        "top_quantiles_to_drop_per_net": 0,
    },
    "crossq": _SOFT,
    "td3": _SCORES,
    "ddpg": _SCORES,
}
