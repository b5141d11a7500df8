// A program that is no ET game.
Console.WriteLine("no game here");
