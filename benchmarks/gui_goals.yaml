# Goals in words, each with a regular expression for the last screen's address and texts.
ihatemoney:
  add a bill: bill has been added
  add a person to the project: has been added
  look at the statistics: ^/\S+/statistics
  see who owes whom: ^/\S+/settle_bills
  open the settings: ^/\S+/edit
  show the history: ^/\S+/history
  delete a bill: bill has been deleted
  invite people: ^/\S+/invite
shop:
  place an order: Thank you for your order
  put a product in the cart: Added to your cart
  write a review: Thank you for your review
  save a product for later: Saved to your wish list
  change my profile: Your profile is saved
  add a new address: The address is saved
  delete an address: The address is deleted
  see my past orders: ^/orders\s
  get help: ^/help
  search for a product: ^/search
  cancel an order: Your order is cancelled
  add a product to the cart, then change its quantity: Updated\. You pay
  save a product to the wish list and open the wish list: (?s)^/wishlist.*Remove
roundup:
  create a new issue: issue \d+ created
  list all issues: (?s)^/issue\?(?!.*assignedto=).*List of issues
  show the unassigned issues: assignedto=-1
  see the list of users: ^/user\s
  add a user: user \d+ created
  create a keyword: keyword \d+ created
  open the search form: template=search
  search for issues: (?s)action=search.*List of issues
  look at my own issues: ^/issue\?\S*assignedto=1
  view the classes: template=classlist
  edit an existing issue: issue \d+ .*edited ok
  create a keyword, then create an issue: issue \d+ created
