import pytest

from rs_train.alpharank.training import train_alpharank
from training_helpers import SHORT


def test_an_unusable_device_is_named(tmp_path):
    with pytest.raises(ValueError, match="device 'cuda:99' cannot be used"):
        train_alpharank(SHORT, tmp_path / "w", device="cuda:99")
