package sendoff.spring;

import java.lang.reflect.Modifier;
import java.util.Set;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.Operator;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;

/** Refuses the names in an expression that no event of a class can have. It extends SpEL's accessor to use its look-up. */
final class Names extends ReflectivePropertyAccessor {
    private static final Set<String> VARIABLES = Set.of("#root", "#this");

    private final Class<?> owner;

    private Names(Class<?> owner) {
        this.owner = owner;
    }

    static void check(SpelNode expression, Class<?> owner) {
        checkVariables(expression);
        // A subclass may have a property that its parent lacks.
        if (Modifier.isFinal(owner.getModifiers())) {
            new Names(owner).checkProperties(expression);
        }
    }

    /** SpEL would give null for an unknown one. */
    private static void checkVariables(SpelNode node) {
        if (node instanceof VariableReference && !VARIABLES.contains(node.toStringAST())) {
            throw new IllegalArgumentException(
                    "There is no variable " + node.toStringAST() + ". Name the event's properties without #.");
        }
        for (int at = 0; at < node.getChildCount(); at++) {
            checkVariables(node.getChild(at));
        }
    }

    private void checkProperties(SpelNode node) {
        if (node instanceof PropertyOrFieldReference property && !exists(property.getName())) {
            throw new SpelEvaluationException(SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE, property.getName(), owner.getName());
        }
        for (int at = 0; at < node.getChildCount(); at++) {
            if (isReadFromTheEvent(node, at)) {
                checkProperties(node.getChild(at));
            }
        }
    }

    private static boolean isReadFromTheEvent(SpelNode parent, int child) {
        if (parent instanceof CompoundExpression) {
            return child == 0;
        } else if (parent instanceof InlineMap) {
            return child % 2 == 1;
        }
        return parent instanceof Operator || parent instanceof Ternary || parent instanceof Elvis || parent instanceof InlineList;
    }

    private boolean exists(String property) {
        return findGetterForProperty(property, owner, false) != null || findField(property, owner, false) != null;
    }
}
