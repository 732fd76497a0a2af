from ninja import Field, Schema


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.limit)
