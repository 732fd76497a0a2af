from leaderboard.services.analyses import worker

__all__ = ["worker"]
