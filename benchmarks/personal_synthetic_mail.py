"""Model-written topics and templates for the simulated users. No model is trained on them.

Each key is a name and the label that the user gives to its messages. A topic has one
"subject | text" message per line, and no two of its messages share a sentence. A template is
expanded by choosing one of each {set|of|alternatives} and a random number for each #.
"""

TOPICS = {
    ("parking", False): """
Garage closure | Please move your car out of the garage by six tonight.
Permits | Can you renew your parking permit before the end of the month?
Blue hatchback | Whoever parked across two spaces in the north lot, please move it.
Visitor spaces | Could you stop parking in the visitor bays? Guests had nowhere to go today.
Resurfacing | The lot is being repaved on Monday. Please park on the street that day.
Plates | Send me your licence plate number so the garage gate will recognise your car.
Chargers | Please unplug your car and free the charging space once it is full.
Level 3 | Would you mind parking on level two this week? Three is being painted.
New stickers | Pick up your new parking sticker at reception and put it on the windshield.
Carpool spots | Let me know by Friday if you want one of the reserved carpool parking spots.
Gate remote | Please return your garage remote if you no longer drive in.
Swap? | Any chance you could swap parking spaces with me? My van does not fit under the ramp.
Snow | Get all vehicles off the roof lot by five so the plough can clear it, please.
Waiting list | Do you still want a covered space in the garage? Reply today or it goes to Anil.
Lights on | Could the owner of the silver truck in the parking lot turn off its headlights?
Fees | Please sign the payroll form for the new monthly parking fee.
Towing | Make sure your permit is visible. Cars without one will be towed from the lot.
Survey | Can you fill in the short survey on how often you drive and where you park?
Away next week | Can I borrow your parking spot while you are on holiday?
Fire lane | Please do not leave your car in the fire lane, even for a minute.
Validation | Bring your garage ticket to the front desk to have the parking validated.
Motorbikes | Please park motorcycles in the marked corner of the garage from now on.
Dent | Did you see who hit my car in the parking garage yesterday? Please call me if so.
Overflow | Use the overflow lot behind the church tomorrow, and leave our spaces for visitors.
""",
    ("football", False): """
Draft night | Can you make the fantasy football draft on Thursday at eight?
Dues | Please send me twenty dollars for the league before kickoff.
Trade | Would you trade your backup quarterback for my two receivers?
Lineups | Set your fantasy lineup before the early game on Sunday.
Picks | Get your football picks to me by noon Friday.
Playoffs | Vote on whether six teams or four make the fantasy playoffs this season.
Keepers | Tell me which two players you are keeping for next football season.
Waivers | Could you drop that injured running back so someone else can claim him?
Trophy | Please bring the league trophy back. You lost it fair and square last season.
Team name | Pick a name for your fantasy team by tonight or I will pick one for you.
Squares | Do you want in on the Super Bowl squares? Let me know how many.
Scoring | Can you check the touchdown scoring in our league? My kicker got no points.
One more | We need a twelfth team for fantasy football. Can you ask your brother?
Veto | Please look at the quarterback trade Sam made and vote on it.
Sunday | Want to watch the football game at my place? Tell me if you are coming.
Bye week | Half your roster is on a bye. Fix your lineup, please, or it skews the league.
Draft order | Reply with a number from one to twelve to settle the draft order for the league.
Commissioner | Would you take over as fantasy commissioner next season?
Pool | Send your survivor pool pick for week nine of the NFL season.
Payout | Where should I send your fantasy winnings? Give me an account.
Tight end | Should I start my rookie tight end against that defense? Need your advice by game time.
Rules | Read the new league rules on trades and waivers before the draft.
Offer | Please accept or reject my trade offer for your receiver before Sunday's games.
Login | Can you resend the invite to the fantasy football site?
""",
    ("potluck", False): """
Friday | Can you bring a salad to the potluck on Friday?
Sign-up | Please put your dish on the potluck sheet in the kitchen.
Desserts | We are short of desserts. Could you bake your lemon cake again?
Allergies | Tell me about any food allergies before the team lunch.
Plates | Would you pick up paper plates and napkins for the potluck?
Chili | Enter your chili in the cook-off by Wednesday and bring a ladle.
Leftovers | Please take your casserole dish home from the kitchen fridge.
Recipe | Could you send me the recipe for the curry you brought to the potluck?
Drinks | Can someone bring lemonade and ice for the picnic lunch?
Head count | Let me know if you are eating with us at the potluck so I cook enough.
Slow cookers | Please bring an extension cord if your dish needs a slow cooker.
Vegetarian | Could you make something vegetarian? So far every dish has meat in it.
Labels | Label your dish if it contains nuts, dairy or gluten, please.
Setting up | Can you help set out the food at half past eleven?
Theme | Vote for tacos or pasta as the theme of next month's potluck.
Cookies | Bring two dozen cookies for the holiday cookie swap.
Grill | Would you run the grill at the barbecue? I will buy the burgers and buns.
Pizza fund | If you are not cooking for the potluck, give me five dollars toward pizza.
Bread | Could you bring bread and cheese to go with Mei's soup at lunch?
Clean-up | Please stay after the potluck to help wash the dishes.
Pie | Apple or pumpkin pie for the Thanksgiving lunch? Tell me which to bake.
Breakfast | Sign up to bring bagels, fruit or muffins to the breakfast potluck.
Spoons | Can you lend us serving spoons and a big salad bowl?
Moved | The potluck is now on Tuesday. Confirm that you can still bring your lasagna.
""",
    ("charity run", False): """
Sponsor me | Would you sponsor me in the charity marathon next month?
5K | Please register for the 5K run by Friday to get the team rate.
Shirts | Send me your shirt size for the charity run.
Water station | Can you volunteer at the water station on race day?
Pledges | Please hand in your pledge forms and donations for the run.
Training | Want to join our training run on Tuesday? Let me know your pace.
Bibs | Pick up your race bib from my desk before Saturday.
Relay | We need a fourth runner for the charity relay. Are you in?
Matching | Submit your donation receipt so the company can match what we raised.
Start line | Please be at the start line by seven for a photo of all our runners.
Waiver | Sign the race waiver tonight or they will not let you run.
Nearly there | We are close to our fundraising goal. Could you donate ten dollars?
Ride | Can you give two runners a lift to the race on Sunday?
Which cause | Vote for the charity that this year's run should support.
Walkers | Tell me whether you plan to walk or run the course.
Share | Please share our marathon fundraising page with your friends.
Cheering | Come and cheer our runners at mile nine, and bring a sign.
Times | Send me your finish time from the half marathon for the newsletter.
Captain | Would you captain our team in the charity race this spring?
Entry fee | Please pay me back for your race entry when you can.
Medals | Could you hand out medals at the finish line of the fun run?
Raffle | Buy a raffle ticket to support our runners and the children's charity.
Distance | Choose the 5K or the 10K by tomorrow so I can enter you in the race.
Thanks | Please write a thank-you note to the donors who sponsored your run.
""",
    ("backups", True): """
Last night | The nightly backup of the finance server failed again.
Tape library | The tape drive jammed halfway through the weekly backup.
Snapshot | No database snapshot has been written since Tuesday.
Disk | The backup volume is at ninety-eight percent.
Restore test | The test restore came back with corrupt files.
Offsite | Replication to the offsite backup has been stalled for two days.
Laptops | Eleven laptops have not been backed up this month.
Job 14 | The incremental backup job timed out after six hours.
Checksums | Checksums on the archive copy do not match the server.
Agent | The backup agent on the mail server stopped after the patch.
Retention | Old snapshots were purged early, so we have only three days of backups.
Slow | The full backup now runs well into business hours.
Credentials | The service account that writes backups to cloud storage is locked out.
Missing share | It turns out the design share was never in the backup set.
Error 23 | Rsync exited with errors on the backup host overnight.
Array | Two disks in the backup storage array are showing faults.
Empty | Sunday's database dump is zero bytes, and so is the backup of it.
Keys | The encryption key for the backup tapes is not in the safe.
Skipped | The scheduler skipped all backup jobs after the clock change.
Courier | Nobody collected the backup tapes this week.
Logs | Transaction log backups have been failing since the server moved.
Recovery | Restoring one mailbox from backup took nine hours.
Licence | The backup software went into read-only mode this morning.
Branch | The Leeds file server has had no good snapshot or backup since the outage.
""",
    ("stock", True): """
Gloves | We are down to the last box of gloves in the stockroom.
Aisle 4 | The shelf for the small brackets is empty.
Count | The inventory count shows only twelve units of the blue model left.
Toner | The supply cupboard has run out of toner.
Cartons | The warehouse has about two days of shipping cartons in stock.
Filters | Stock of oil filters has dropped below the reorder level.
Sold out | The medium size sold out this morning and there is none in the warehouse.
Labels | We are running low on thermal labels at the packing bench.
Resin | There is one pallet of resin left in inventory.
Backorders | Nine customers are waiting on items that are out of stock.
Batteries | The bin of spare batteries is nearly empty.
Weekend | At this rate our stock of flour will not last the weekend.
Screws | Inventory says four hundred screws, but the shelf has about thirty.
Syringes | Supplies of small syringes are very low on the second floor.
Tape | The last roll of packing tape came out of the stockroom today.
Cables | The warehouse shipped its final case of cables an hour ago.
Paint | White primer is out of stock at both stores.
Bearings | We have used up the safety stock of bearings.
Cups | Only one sleeve of large cups is left in the storeroom.
Damaged | Half the remaining stock of tiles is cracked, which leaves six boxes.
Paper | We are almost out of copier paper, with two reams on the shelf.
Bestseller | Inventory of the travel mug is low after the promotion.
Reagent | The lab's supply of buffer runs out on Thursday.
Spares | No spare belts are left in stock for line two.
""",
    ("expiry", True): """
Acme | The Acme contract expires at the end of March.
Lease | Our lease on the annex runs out in sixty days.
Support | The support agreement for the switches lapsed last week.
Auto-renewal | The cleaning contract renews automatically on the first.
NDA | The confidentiality agreement with Borel has expired.
Insurance | The liability policy is up for renewal next month.
Seats | Our design software licence expires on the ninth.
Notice period | The notice window on the freight contract closes Friday.
Reseller | The reseller agreement reaches the end of its term in June.
Catering | There are three weeks left on the catering contract.
Trademark | The trademark registration is due to expire this autumn.
Hosting | The hosting contract ended yesterday and we are now on monthly rates.
Contractor | Priya's consulting agreement expires before the project ends.
Warranty | The warranty on the chillers lapses in April unless it is renewed.
Framework | The framework agreement with the county has no renewal clause and ends in May.
Permit | The export licence is valid only until the twentieth.
Copiers | The copier lease is coming up for renewal at a higher price.
Pricing | Fixed pricing under the steel contract expires this quarter.
Audit | Our engagement with the auditors terminates at year end, with an option to renew.
Phones | The mobile contract is in the final month of its term.
Sublet | The tenant's lease expired and they are still in the building.
Data feed | The market data subscription is set to expire on Monday.
Guards | The extension to the security contract runs out next week.
Supplier | Nordvik mentioned that our supply agreement is close to expiry.
""",
    ("leaks", True): """
Ceiling | Water is dripping through the ceiling in flat six.
Kitchen | The pipe under the kitchen sink is leaking.
Basement | There is an inch of water on the basement floor.
Toilet | The upstairs toilet has been overflowing since this morning.
Boiler | A puddle has formed under the water heater.
Stain | The damp patch on the bedroom wall has doubled since the rain.
Tap | The bathroom faucet drips all night.
Roof | The roof leaks over the stairwell whenever it rains.
Drain | The shower drain is blocked and water is backing up.
Burst | A pipe burst in the laundry room overnight.
Radiator | The hallway radiator is leaking onto the carpet.
Gutter | Rain water pours from the broken gutter straight into the porch.
Meter | The water meter keeps spinning with every tap turned off.
Dishwasher | The dishwasher flooded the kitchen floor again.
Window | Water seeps in around the living room window.
Mould | There is mould behind the bath where the plumbing leaks.
Valve | The shut-off valve by the toilet is dripping steadily.
Garage | The garage ceiling is wet below the bathroom pipes.
Pump | The sump pump stopped and the cellar is starting to flood.
Hose | The washing machine hose has split and water is everywhere.
Outside | The garden tap is leaking at the wall.
Still wet | The leak that the plumber fixed last week is back.
Tank | The tank in the loft is overflowing through the ceiling.
Downstairs | My neighbour says water from our shower is coming into her flat.
""",
}

TEMPLATES = {
    ("timesheets", False): """{Timesheet|Hours} for week # | Please submit your timesheet for week #
by {Monday|Friday|noon tomorrow}. {It is # days late.|Payroll closes soon.|} Enter the hours for
project {Atlas|Birch|Comet|Delta|Ember} and send it to {Ana|Raj|Tom|Wen} for approval.""",
    ("reviews", False): """Review requested: change # | {Ana|Raj|Tom|Wen|Olu} has asked for your
review of {the parser|billing retries|the login page|search ranking|the cache}. {Could you take a
look today?|Please approve or comment.|Can you sign off by Friday?} # files changed.""",
    ("rooms", False): """{Booking|Room|Reservation} # | {Please confirm|Can you confirm|Confirm}
{your booking of|that you still need} the {Oak|Elm|Pine|Ash} room on {Monday|Tuesday|Friday}.""",
    ("surveys", False): """{How did we do?|Ticket #|Your feedback} | {Your ticket # is closed.|We
have fixed your {printer|laptop|password|phone}.|The help desk finished your request.} {Please rate
our service.|Could you answer three questions about it?|Tell us by Friday how it went.} {It takes a
minute.|Your answers are anonymous.|}""",
    ("builds", True): """Build # {failed|is red} | The {nightly|release|staging} build of
{api|web|worker|mobile} finished with # errors in {linking|tests|packaging}. The last change was by
{Ana|Raj|Tom|Wen}. It ran for # minutes.""",
    ("orders", True): """New order # | {Ana Reyes|Raj Nair|Tom Beck|Wen Li|Olu Ade} bought #
{candles|mugs|prints|scarves|bowls}. The total was $#. {Shipping is standard.|It is a gift.|}""",
    ("sensors", True): """{Freezer|Fridge|Incubator} # | {Temperature|Humidity} {reached|is now|rose
to} # at the {north|south|east} site.""",
    ("leads", True): """{Web form|New lead|Enquiry} | {A visitor filled in the contact form.|A lead
came in from the website.|Someone downloaded the price list.} {The company is {Borel|Nordvik|Acme}.|
They have # staff.|Their budget is $#.} {The source was {search|an advert|a referral}.|}""",
}
