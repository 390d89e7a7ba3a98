<GetRoleResponse><GetRoleResult><Tags><member><Key>a&amp;</Key></member></Tags></GetRoleResult>
<Error><Code>Throttling</Code><Message>a</Message></Error></GetRoleResponse>
