from typing import Literal, NamedTuple
from uuid import UUID

Kind = Literal["visitor", "customer", "staff"]
OWNER_COLUMNS: dict[Kind, str] = {"visitor": "visitor_id", "customer": "customer_id", "staff": "owner_id"}


class Identity(NamedTuple):
    """Who is asking. Every conversation belongs to exactly one, and its kind picks the tools and the prompt."""

    kind: Kind
    id: str

    @classmethod
    def visitor(cls, visitor_id: UUID | str) -> "Identity":
        return cls("visitor", UUID(str(visitor_id)).hex)  # The one spelling that both databases take in plain SQL.

    @classmethod
    def customer(cls, customer_id: str) -> "Identity":
        return cls("customer", customer_id)

    @classmethod
    def staff(cls, user_id: int) -> "Identity":
        return cls("staff", str(user_id))

    @property
    def column(self) -> str:
        """Where a conversation names an owner of this kind."""
        return OWNER_COLUMNS[self.kind]

    @property
    def is_authenticated(self) -> bool:
        """The API puts an identity where Django has a user."""
        return True
