"""Mutation-based GUI fuzzing (Nakagawa, Tokui, Yamamoto, Tokumoto and Munakata)."""

from typing import ClassVar

from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.scripts.format import dump_script
from guisweep_workers.tools.fuzzing.campaign import Campaign
from guisweep_workers.tools.fuzzing.corpus import script_of
from guisweep_workers.tools.fuzzing.rare_campaign import RareCampaign
from guisweep_workers.tools.fuzzing.settings import FuzzerSettings


class Fuzzer(FuzzerSettings):
    """Mutates recorded tests and paths that found something, in a value or from some screen on."""

    REVISION: ClassVar[int] = 1

    def run(self, exploration: Exploration) -> None:
        campaign = (RareCampaign if self.schedule == "rare" else Campaign)(self, exploration)
        try:
            campaign.run()
        finally:
            exploration.save("corpus.yaml", dump_script(script_of(campaign.corpus)))
