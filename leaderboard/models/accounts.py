from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):
    """A person. A superuser is an administrator of the site."""

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    may_create_challenges = models.BooleanField(default=False)
    gets_optional_mail = models.BooleanField(default=True)
    date_joined = models.DateTimeField(default=timezone.now)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()

    @property
    def is_staff(self) -> bool:
        return self.is_superuser

    @property
    def creates_challenges(self) -> bool:
        return self.is_superuser or self.may_create_challenges
