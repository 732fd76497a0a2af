from leaderboard.models.accounts import User
from leaderboard.models.challenges import Announcement, AuditRecord, Challenge, Page
from leaderboard.models.entries import Entry, OutsideValues, Result
from leaderboard.models.files import StoredFile
from leaderboard.models.gold import Board, Gold, GoldDraft, Part, Release, TestSet
from leaderboard.models.invitations import OrganizerInvitation
from leaderboard.models.jobs import Job, ScorerCall, ScorerToken
from leaderboard.models.milestones import Milestone
from leaderboard.models.phases import Phase
from leaderboard.models.questions import Question
from leaderboard.models.runs import Run, RunAnswer, RunEvent
from leaderboard.models.sent_forms import SentForm
from leaderboard.models.statistics import BoardStatistics
from leaderboard.models.teams import Grant, Member, Team, Token
from leaderboard.models.tracks import Download, Track

__all__ = [
    "Announcement",
    "AuditRecord",
    "Board",
    "BoardStatistics",
    "Challenge",
    "Download",
    "Entry",
    "Gold",
    "GoldDraft",
    "Grant",
    "Job",
    "Member",
    "Milestone",
    "OrganizerInvitation",
    "OutsideValues",
    "Page",
    "Part",
    "Phase",
    "Question",
    "Release",
    "Result",
    "Run",
    "RunAnswer",
    "RunEvent",
    "ScorerCall",
    "ScorerToken",
    "SentForm",
    "StoredFile",
    "Team",
    "TestSet",
    "Token",
    "Track",
    "User",
]
